#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "scene/diff.hpp"
#include "scene/saved_view.hpp"
#include "scene/scene.hpp"
#include "tests/support/property.hpp"

namespace vs::test {
namespace {

Scene parse(const std::string& text) {
    return parse_scene("format = 2\n" + text, "s.toml", {}, IfEmpty::allow);
}

SavedView any_view(const std::string& name) {
    const auto sometimes = [] { return any_int(0, 1) == 0; };
    SavedView view{.name = name};
    if (sometimes()) {
        view.through = "a \"b\"";
        view.magnification = any_int(1, 64);
        view.middle = {any_int(0, 8) / 8.0, 0.5};
    } else {
        if (sometimes()) view.heading_deg = any_int(-360, 360);
        if (sometimes()) view.tilt_deg = any_int(-90, 90);
        if (sometimes()) view.target = glm::dvec3(any_int(-99, 99), 0.25, 3);
        if (view.target) view.distance_m = any_int(1, 999) / 10.0;
        view.is_orthographic = sometimes();
    }
    for (const LayerSwitch& layer : all_layers) view.layers.*layer.shown = sometimes();
    view.layers.points = sometimes();
    for (const LayoutSwitch& one : layout_switches) view.layout.*one.is_on = sometimes();
    view.layout.middle = static_cast<Middle>(any_int(0, 2));
    view.layout.signal = static_cast<Signal>(any_int(0, 6));
    view.layout.share = any_int(2, 8) / 10.0;
    if (sometimes()) view.layout.camera = "north";
    if (sometimes()) view.tab = tab_names[any_int(0, 5)];
    return view;
}

TEST(NamedViews, ComeBackAsTheyWereSavedAfterAnyEdit) {
    for_all([] {
        Scene scene = parse("# kept\n");
        for (int round = 0; round < 2; ++round) {
            const Scene before = scene;
            scene.views.clear();
            for (const char* name : {"plain", "é #[x]=\"", "%s\n"}) {
                if (any_int(0, 2) != 0) scene.views.push_back(any_view(name));
            }
            RC_ASSERT(diff(before, scene).cost == (before.views == scene.views ? Cost::none : Cost::redraw));
            scene = with_text(scene, PoseForm::as_written);
            RC_ASSERT(parse_scene(scene.text, scene.file, {}, IfEmpty::allow).views == scene.views);
            RC_ASSERT(scene.text.find("# kept") != std::string::npos);
        }
    });
}

TEST(NamedViews, AFaultIsToldWithItsLineAndCause) {
    for (const auto& [keys, cause] :
         std::vector<std::pair<std::string, std::string>>{{"hide = ['lables']", "did you mean \"labels\""},
                                                          {"hide = 'labels'", "must be a list"},
                                                          {"tilt = 91", "from -90 to 90"},
                                                          {"distance = 3", "needs a target"},
                                                          {"magnification = 2", "needs a camera"},
                                                          {"heading = 1\nthrough = 'a'", "is for an orbit"},
                                                          {"orthographic = 1", "true or false"},
                                                          {"midle = 'both'", "did you mean \"middle\""}}) {
        try {
            parse("[[named_view]]\nname = 'v'\n" + keys);
            ADD_FAILURE() << keys;
        } catch (const Error& error) {
            const std::string said = error.what();
            EXPECT_TRUE(said.starts_with("s.toml:4: view \"v\"") && said.find(cause) != std::string::npos) << said;
        }
    }
    EXPECT_THAT([] { parse("[[view]]\nname = 'v'"); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("[[named_view]]")));
    EXPECT_THROW(parse("[[named_view]]\nname = 'v'\n[[named_view]]\nname = 'v'"), Error);
}

}  // namespace
}  // namespace vs::test
