// Three cameras film a plain sky over textured ground, and their pictures switch, fade or are crossed by things.
#include <functional>

#include "engine/engine.hpp"
#include "engine/health/examiner.hpp"
#include "tests/support/scenes/scenes.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

constexpr glm::ivec2 size(160, 96);
constexpr int horizon = 60, rate = 10, onset = 40;

/// Blocks of 3 pixels, from -30 to 30.
double texture(int x, int y, unsigned seed = 0) {
    unsigned hash = (static_cast<unsigned>(x / 3) * 73856093U) ^ (static_cast<unsigned>(y / 3) * 19349663U) ^ seed;
    hash = (hash ^ (hash >> 13U)) * 2654435761U;
    return (hash >> 16U) % 61 - 30.0;
}

double plain(int x, int y) {
    return y < horizon ? 80 : 50 + texture(x, y);
}

/// What a camera shows so many frames after the onset.
struct Event {
    const char* name;
    std::function<double(int x, int y, int since)> level;
    double noise = 1.5;
};

class Sight : public OnEachBackend {
protected:
    static Scene scene(const std::vector<std::string>& overrides = {}) {
        std::string text = "[volume]\ncenter = [0, 0, 0]\nsize = [16, 16, 16]\nvoxel = 1\n";
        for (const char* position : {"0, -20, 0", "20, 0, 0", "-14, 14, 0"})
            text += fmt::format("[[camera]]\nposition = [{}]\nlook_at = [0, 0, 0]\nresolution = [160, 96]\n", position);
        return parse_scene(text, "s.toml", overrides);
    }

    FramePtr picture(const Event& event, int since) {
        Image image = noisy_image(size, since < 0 ? 1.5 : event.noise, random,
                                  [&](int x, int y) { return since < 0 ? plain(x, y) : event.level(x, y, since); });
        for (int& value : image.values) value = std::clamp(value, 0, 255);
        return frame_of(image);
    }

    /// The event comes to each camera `stagger` frames after the one before. The moments are copies.
    std::vector<Moment> play(Engine& engine, const Event& event, int frames, int stagger = 0) {
        std::vector<Moment> moments;
        for (int number = 0; number < frames; ++number) {
            const int since = number - onset;
            const std::array pictures{picture(event, since), picture(event, since - stagger),
                                      picture(event, since - 2 * stagger)};
            moments.push_back(*engine.step(1.0 * number / rate, pictures, std::array{0.0, 0.0, 0.0}));
        }
        return moments;
    }
    std::vector<Moment> play(const Event& event, int frames, const std::vector<std::string>& overrides = {},
                             int stagger = 0) {
        Engine engine(scene(overrides), backend());
        return play(engine, event, frames, stagger);
    }

    static std::ptrdiff_t count(std::span<const Moment> moments, Blindness blindness) {
        return std::ranges::count(moments, blindness, [](const Moment& one) { return one.states[0].blindness; });
    }
    static std::size_t detections(std::span<const Moment> moments) {
        std::size_t found = 0;
        for (const Moment& moment : moments) found += moment.detections.size();
        return found;
    }

    Random random{1};
};
VS_ON_EACH_BACKEND(Sight);

Event gain(const char* name, double factor, int frames = 1) {
    return {name, [=](int x, int y, int since) {
                return plain(x, y) * std::pow(factor, std::min(since + 1.0, 1.0 * frames) / frames);
            }};
}

const Event inverted{"inverted", [](int x, int y, int) { return 160 - 1.5 * plain(x, y); }};

TEST_P(Sight, ASwitchGivesNoBurstAndTheCamerasComeBack) {
    const std::vector<Event> switches{
        gain("darker", 0.3),
        gain("brighter", 3),
        gain("falling", 0.3, 10),
        gain("rising", 3, 10),
        inverted,
        {"other ground", [](int x, int y, int) { return y < horizon ? 80 : 50 + texture(x, y, 99); }},
        {"a black frame", [](int x, int y, int since) { return since < 1 ? -99 : plain(x, y); }},
        {"two black frames", [](int x, int y, int since) { return since < 2 ? -99 : 2 * plain(x, y); }},
        {"noise", [](int x, int y, int) { return plain(x, y); }, 8},
        {"flat field", [](int x, int y, int) { return plain(x, y) + texture(3 * x, 3 * y, 7) / 3; }},
    };
    for (const char* setting : {"motion.model=background", "motion.model=difference", "projection.mode=faint"}) {
        for (const Event& event : switches) {
            SCOPED_TRACE(fmt::format("{}, {}", event.name, setting));
            // Other noise takes as long to learn as a background remembers.
            const int longest = event.noise > 2 ? 34 : 16;
            const std::vector<Moment> moments = play(event, onset + longest + 4, {setting});
            EXPECT_LE(detections(std::span(moments).subspan(onset)), 5U);
            EXPECT_EQ(count(std::span(moments).first(onset), Blindness::none), onset);
            EXPECT_LE(count(moments, Blindness::switched), longest);
            EXPECT_EQ(moments.back().states[0].blindness, Blindness::none);
            EXPECT_TRUE(moments.back().is_watched);
        }
    }
}

TEST_P(Sight, ACameraThatStaysFloodedStaysOut) {
    const std::vector<Moment> moments = play(gain("brighter", 3), onset + 45, {"motion.model=none"});
    EXPECT_EQ(detections(moments), 0U);
    EXPECT_EQ(moments[onset].states[0].blindness, Blindness::switched);
    EXPECT_EQ(moments.back().states[0].blindness, Blindness::clutter);
    EXPECT_NEAR(moments.back().unwatched_s, 4.5, 1e-9);
}

TEST_P(Sight, CamerasThatSwitchOneByOneKeepWatching) {
    const std::vector<Moment> moments = play(inverted, onset + 35, {}, 10);
    for (std::size_t camera = 0; camera < 3; ++camera)
        EXPECT_EQ(moments[onset + 10 * camera].states[camera].blindness, Blindness::switched);
    EXPECT_LE(count(moments, Blindness::switched), 5);
    EXPECT_EQ(moments.back().unwatched_s, 0);
    EXPECT_EQ(detections(moments), 0U);
}

TEST_P(Sight, WhatComesIntoViewIsNoSwitchAndNoVeil) {
    const std::vector<Event> things{
        {"a large thing",
         [](int x, int y, int since) {
             return x < 16 * std::min(since + 1, 5) ? 170 + texture(x - 16 * since + 999, y, 5) : plain(x, y);
         }},
        {"a sudden thing", [](int x, int y, int) { return std::hypot(x - 80, y - 48) < 40 ? 220 : plain(x, y); }},
        {"a blade",
         [](int x, int y, int since) {
             return std::abs((x - 80) * std::sin(0.4 * since) + (y - 40) * std::cos(0.4 * since)) < 5 ? 200
                                                                                                      : plain(x, y);
         }},
        {"snow", [](int x, int y, int since) { return texture(x, y, 7919U * (since + 1)) > 27 ? 250 : plain(x, y); }},
    };
    for (const char* setting : {"motion.model=background", "motion.model=difference"}) {
        for (const Event& event : things) {
            const std::vector<Moment> moments = play(event, onset + 6, {setting});
            EXPECT_GT(moments[onset].states[0].changed_share, 0.01) << event.name;
            EXPECT_EQ(count(moments, Blindness::switched) + count(moments, Blindness::veiled), 0)
                << event.name << ", " << setting;
        }
    }
}

TEST_P(Sight, ASwitchIsSeenInAnArrayThatIsFilledAgain) {
    Engine engine(scene(), backend());
    std::vector<std::uint8_t> array(static_cast<std::size_t>(size.x) * size.y);
    for (int number = 0; number <= onset; ++number) {
        const FramePtr fresh = picture(inverted, number - onset);
        for (int y = 0; y < size.y; ++y)
            std::copy_n(row_of(fresh->planes.luma, fresh->planes.luma_pitch, y), size.x,
                        row_of(array.data(), size.x, y));
        const FramePtr frame = std::make_shared<Frame>(Frame{{size, 1, array.data(), size.x}});
        const MomentPtr moment =
            engine.step(1.0 * number / rate, std::array{frame, frame, frame}, std::array{0.0, 0.0, 0.0});
        EXPECT_EQ(moment->is_watched, number < onset) << number;
    }
}

TEST_P(Sight, APreviewOfASwitchAgreesWithItsCommit) {
    const Settings settings = *scene().settings;
    const std::vector<Camera> cameras = ring_of_cameras(1, 20, size);
    Processor previewed = make_processor(backend(), cameras, settings);
    Processor direct = make_processor(backend(), cameras, settings);
    Evidence evidence;
    int frames_out = 0;
    for (int number = 0; number < onset + 10; ++number) {
        evidence.pictures = {{picture(inverted, number - onset)}};
        previewed.load(evidence);
        direct.load(evidence);
        direct.find_motion(Pass::commit);
        for (const Pass pass : {Pass::preview, Pass::preview, Pass::commit}) {
            previewed.find_motion(pass);
            EXPECT_EQ(previewed.blindness(0), direct.blindness(0)) << number;
            EXPECT_EQ(previewed.changed_pixels()[0], direct.changed_pixels()[0]) << number;
        }
        EXPECT_EQ(direct.views().empty(), direct.blindness(0) == Blindness::switched);
        frames_out += direct.views().empty() ? 1 : 0;
    }
    EXPECT_GE(frames_out, 2);
}

TEST_P(Sight, FogIsReportedWhileItLasts) {
    const auto thickness = [](int since) { return since >= 60 ? 0 : std::min(0.1 * since, 0.97); };
    const std::vector<Event> veils{
        {"fog", [&](int x, int y, int since) { return std::lerp(plain(x, y), 130.0, thickness(since)); }},
        {"darkness", [](int x, int y, int since) { return since < 60 ? 20 : plain(x, y); }, 3},
    };
    for (const Event& event : veils) {
        SCOPED_TRACE(event.name);
        Engine engine(scene(), backend());
        const std::vector<Moment> moments = play(engine, event, onset + 110);
        const Moment& during = moments[onset + 55];
        EXPECT_EQ(during.states[0].blindness, Blindness::veiled);
        EXPECT_FALSE(during.is_watched);
        EXPECT_EQ(std::ranges::count(*during.findings, Finding::Kind::blinded, &Finding::kind), 4);
        EXPECT_TRUE(moments.back().is_watched);
        EXPECT_EQ(std::ranges::count(*moments.back().findings, Finding::Kind::blinded, &Finding::kind), 0);
        EXPECT_NEAR(moments.back().unwatched_s, 6.5, 1.5);
        EXPECT_TRUE(has_text(engine.examiner().watch_log().summary(), "(fog, darkness or something on the lens)"));
    }
}

TEST_P(Sight, PlainSkyAndPointsAreNotVeiledButABlankPictureIs) {
    const auto last_of = [&](int level, double noise, bool gives_points) {
        Engine engine(scene(), backend());
        MomentPtr moment;
        for (int number = 0; number < 80; ++number) {
            const FramePtr drawn = frame_of(noisy_image(size, noise, random, [&](int, int) { return level; }));
            const auto frame = std::make_shared<Frame>(*drawn);
            if (gives_points) frame->points.emplace();
            const FramePtr held(frame.get(), [frame, drawn](const Frame*) {});
            moment = engine.step(1.0 * number / rate, std::array{held, held, held}, std::array{0.0, 0.0, 0.0});
        }
        return *moment;
    };
    for (const Moment& moment : {last_of(140, 2, false), last_of(140, 0, false), last_of(0, 0, true)}) {
        EXPECT_EQ(moment.unwatched_s, 0);
        EXPECT_TRUE(moment.findings->empty());
    }
    const Moment black = last_of(0, 0, false);
    EXPECT_EQ(black.states[0].blindness, Blindness::veiled);
    EXPECT_NEAR(black.unwatched_s, 8, 0.15);
}

}  // namespace
}  // namespace vs::test
