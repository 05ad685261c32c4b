#include <glm/geometric.hpp>

#include "scene/diff.hpp"
#include "store/zone_watch.hpp"
#include "tests/store/flights.hpp"
#include "tests/support/property.hpp"

namespace vs::test {
namespace {

using Kind = ZoneEvent::Kind;

TEST(Zones, APrismHasTheDistancesOfItsFacesEdgesAndNotch) {
    const Zone ell{.polygon = {{0, 0}, {10, 0}, {10, 4}, {4, 4}, {4, 10}, {0, 10}}, .bottom_m = 20, .top_m = 30};
    EXPECT_DOUBLE_EQ(ell.distance_m({1, 8, 25}), -1);
    EXPECT_DOUBLE_EQ(ell.distance_m({2, 2, 29.5}), -0.5);
    EXPECT_DOUBLE_EQ(ell.distance_m({7, 6, 25}), 2);
    EXPECT_DOUBLE_EQ(ell.distance_m({2, 2, 11}), 9);
    EXPECT_DOUBLE_EQ(ell.distance_m({-3, -4, 42}), 13);
}

TEST(Zones, OneStepPastASphereHasTheNearestApproachAndTheCrossingsOfItsLine) {
    for_all([] {
        const Zone ball{"ball", any_in_cube(50), any_between(0.5, 5)};
        const double miss_m = any_between(0, 10);
        RC_PRE(std::abs(miss_m - ball.radius_m) > 0.05);
        const double before_m = any_between(6, 20);
        const TrackPoint from{0, 1, ball.centre + glm::dvec3(-before_m, miss_m, 0)};
        const TrackPoint to{before_m + 6, 1, ball.centre + glm::dvec3(6, miss_m, 0)};
        Passage passage;
        std::vector<ZoneEvent> events;
        passage.follow(ball, nullptr, from, events);
        passage.follow(ball, &from, to, events);
        RC_ASSERT(std::abs(passage.nearest_m - std::max(miss_m - ball.radius_m, 0.0)) < 0.01);
        RC_ASSERT(events.size() == (miss_m < ball.radius_m ? 2U : 0U));
        if (events.empty()) return;
        const double half_m = std::sqrt(ball.radius_m * ball.radius_m - miss_m * miss_m);
        RC_ASSERT(events[0].kind == Kind::enter && std::abs(events[0].time_s - (before_m - half_m)) < 0.01);
        RC_ASSERT(events[1].kind == Kind::leave && std::abs(events[1].time_s - (before_m + half_m)) < 0.01);
    });
}

using StoredZones = WithStore;

TEST_F(StoredZones, TheStoreHasTheEventsThatWereAnnouncedAlsoOfATrackThatEndsInside) {
    const std::vector<Zone> zones{{"rotor", {0, 0, 30}, 5}};
    writer->write(setup_with(zones));
    ZoneWatch watch;
    for (int frame = 0; frame < 40; ++frame) {
        const Batch batch = batch_of({{1, frame, frame, 3}, {2, frame, std::min(frame, 21), 0}, {3, frame, frame, 7}});
        for (const StoredPoint& stored : batch.points) watch.add(zones, stored.point);
        writer->write(batch);
    }
    watch.reach(100, 0.1);
    std::vector<ZoneEvent> announced;
    watch.take(announced);
    std::ranges::sort(announced, {}, &ZoneEvent::time_s);
    std::vector<ZoneEvent> stored;
    store.for_each_event(true, [&](const ZoneEvent& event) { stored.push_back(event); });
    EXPECT_EQ(stored, announced);
    ASSERT_EQ(stored.size(), 4U);
    EXPECT_EQ(stored[2], (ZoneEvent{0.1 * 21, 2, "rotor", Kind::leave, true}));
    EXPECT_NEAR(store.approaches(3).at(0).distance_m, 2, 1e-9);
    EXPECT_EQ(store.find({.zone = "rotor"}), (std::vector{1, 2}));

    store.set_zones({{"moved", {0, 8, 30}, 2}});
    EXPECT_EQ(store.find({.zone = "moved"}), std::vector{3});
    EXPECT_TRUE(store.events(1).empty());

    // One that is drawn in the store outlasts a scene's, until it is removed there.
    const Zone drawn{"drawn", {0, 3, 30}, 1};
    store.set_zones({{"moved", {0, 8, 30}, 2}, drawn}, TrackStore::ZonesOf::store);
    store.set_zones({});
    writer->write(setup_with(zones));
    EXPECT_EQ(store.zones(), (std::vector{zones[0], drawn}));
    EXPECT_EQ(store.find({.zone = "drawn"}), std::vector{1});
    store.set_zones(zones, TrackStore::ZonesOf::store);
    EXPECT_TRUE(store.own_zones().empty());
}

TEST(Zones, AreReadChangedAndSavedWithTheirComments) {
    const auto parse = [](const std::string& text) { return parse_scene(text, "s.toml", {}, IfEmpty::allow); };
    const Scene before = parse("[[zone]]\n# the first turbine\nname = 'T1'\ncenter = [1, 2, 90]\nradius = 40\n");
    ASSERT_EQ(before.zones, (std::vector<Zone>{{"T1", {1, 2, 90}, 40}}));
    Scene after = before;
    after.zones = {{.name = "\"wood\"", .polygon = {{0, 0}, {9, 0}, {0, 9.5}}, .top_m = 20}, before.zones[0]};
    EXPECT_EQ(diff(before, after).cost, Cost::redraw);
    after = with_text(after, PoseForm::as_written);
    EXPECT_EQ(parse(after.text).zones, after.zones);
    EXPECT_TRUE(has_text(after.text, "# the first turbine"));
    after.zones.clear();
    EXPECT_TRUE(parse(with_text(after, PoseForm::as_written).text).zones.empty());

    for (const auto& [keys, words] : {std::pair("center = [0, 0, 0]", "s.toml:1: zone \"zone1\": radius"),
                                      {"radius = 3", "center is missing"},
                                      {"polygon = [[0, 0], [1, 1], [2, 2]]\nheights = [0, 1]", "in one line"},
                                      {"polygon = [[0, 0], [1, nan], [2, 0]]\nheights = [0, 1]", "3 to 1000 corners"},
                                      {"polygon = [[0, 0], [1, 1], [2, 0]]\nheights = [1, 1]", "a higher top"},
                                      {"radius = 1\nheights = [0, 1]", "keep one kind"},
                                      {"center = [0, 0, 0]\nradius = 1\n[[zone]]\nname = 'zone1'", "is taken"}})
        EXPECT_TRUE(has_text(error_of([&, text = keys] { parse(std::string("[[zone]]\n") + text); }), words));
}

}  // namespace
}  // namespace vs::test
