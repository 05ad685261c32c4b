// A close look at the cameras, and each camera's own rule.
#include "engine/stages/inspector.hpp"

#include <numeric>

#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "engine/engine.hpp"
#include "engine/health/examiner.hpp"
#include "engine/nodes/relayed.hpp"
#include "tests/support/scenes/host_display.hpp"
#include "tests/support/scenes/scenes.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

/// One camera, whose last picture is only previewed, so that its background is the one that it was compared with.
struct CloseLook {
    explicit CloseLook(Backend& on) : backend(on) {}

    void show(const MotionSettings& motion, std::span<const Image> images, int bits = 8, bool in_colour = false) {
        processor.emplace(backend, 1, Settings{.motion = motion});
        processor->rig().place(0, camera_at({0, -20, 0}, {0, 0, 0}, images[0].size));
        for (const Image& image : images) {
            evidence.pictures[0].frame = frame_of(image, bits, in_colour ? &colours : nullptr);
            processor->load(evidence);
            processor->find_motion(&image == &images.back() ? Pass::preview : Pass::commit);
        }
    }

    /// It paints into `texels`.
    const Inspection& ask(const InspectionRequest& request, bool is_held = true) {
        Inspector inspector(backend);
        ImageLayout layout;
        inspector.describe(request, {*processor, evidence, processor->changed_pixels(), is_held}, moment, layout);
        if (request.panes.empty()) return *moment.inspection;
        texels.assign(static_cast<std::size_t>(request.canvas.x) * request.canvas.y, 0);
        HostImages images(processor->volume().size, 1, {1, 1});
        images.set.extras.push_back({TexelFormat::rgba8, {request.canvas, 1}, false, texels.data()});
        const auto surfaces = backend.paint().attach(images.set);
        inspector.paint(*surfaces, {});
        processor->paint(*surfaces, {});
        return *moment.inspection;
    }

    Backend& backend;
    Evidence evidence{.pictures = std::vector<Evidence::Picture>(1)};
    std::optional<Processor> processor;
    Moment moment;
    Random colours{203};
    std::vector<std::uint32_t> texels;
};

/// Noise over a slope, and in the last picture a bright spot and a dark one.
std::vector<Image> film(glm::ivec2 size, int frames, double scale) {
    Random random(203);
    std::vector<Image> images;
    while (std::ssize(images) < frames) {
        const double contrast = std::ssize(images) == frames - 1 ? 80 : 0;
        images.push_back(noisy_image(size, 2 * scale, random, [&](int x, int y) {
            return scale * (110 + y % 16 + contrast * (spot_at(x, y, {9, 7}) - spot_at(x, y, {size.x - 1, 20})));
        }));
    }
    return images;
}

using Inspecting = OnEachBackend;

TEST_P(Inspecting, APixelHasPassedJustWhereItsChangeIsAboveItsLimit) {
    CloseLook look(backend());
    const glm::ivec2 size(37, 26);
    for (const int bits : {8, 10}) {
        for (const MotionSettings motion : {MotionSettings{.sigmas = 1.5},
                                            {MotionModel::background, 1},
                                            {MotionModel::difference, 4},
                                            {MotionModel::none, 120}}) {
            SCOPED_TRACE(testing::Message() << bits << " bits, threshold " << motion.threshold);
            const std::vector<Image> images = film(size, 12, bits == 8 ? 1 : 4);
            look.show(motion, images, bits);
            const Channel& channel = look.processor->channels()[0];
            std::vector<PixelReading> readings(images[0].values.size());
            const Buffer buffer = backend().allocate(std::span(readings).size_bytes());
            backend().inspect().read({channel.last_job(), motion.model, true}, {.count = size},
                                     buffer.as<PixelReading>());
            backend().download(buffer.memory.get(), std::as_writable_bytes(std::span(readings)));
            const Image found = HostMotion(backend(), channel.motion()).image();
            for (std::size_t index = 0; index < readings.size(); ++index) {
                const PixelReading& reading = readings[index];
                ASSERT_EQ(reading.code, images.back().values[index]);
                ASSERT_EQ(std::abs(reading.change) > reading.limit, found.values[index] > 0) << index;
                if (motion.threshold == automatic) {
                    ASSERT_EQ(reading.sigmas > 1.5, found.values[index] > 0) << index;
                }
            }
            EXPECT_GT(look.ask({.probe = CameraPixel{0, {9, 7}}}).reading.change, 10);
            EXPECT_GT(look.processor->changed_pixels()[0], 10U);
            EXPECT_FALSE(look.ask({.probe = CameraPixel{0, size}}).probe);
        }
    }
}

TEST_P(Inspecting, ATallyFromASampleStillHasEveryPixelOfASmallTarget) {
    CloseLook look(backend());
    const glm::ivec2 size(640, 480);
    look.show({.sigmas = 4}, film(size, 8, 1));
    const Inspection::Changes changes = look.ask({.tallies = CameraSet(1)}, false).changes.at(0).value();
    const std::span counts(changes.tally.counts[ChangeTally::sigmas]);
    EXPECT_NEAR(std::accumulate(counts.begin(), counts.end(), 0.0), size.x * size.y, 200);
    ASSERT_GT(look.processor->changed_pixels()[0], 10U);
    EXPECT_EQ(std::accumulate(counts.begin() + Histogram::bin_of(4), counts.end(), 0U),
              look.processor->changed_pixels()[0]);
    // Four times the least noise, and the allowance for the slope.
    EXPECT_GT(changes.usual_limit, 3.2);
    EXPECT_LT(changes.usual_limit, 6);
}

TEST_P(Inspecting, APaneMagnifiesTurnsAndStretchesAndKeepsOnePixelWhenItShrinks) {
    CloseLook look(backend());
    Image image({40, 20}, 100);
    image.at(31, 5) = 130;
    look.show({MotionModel::none, 120}, std::array{image});
    // Pixels 30 to 32 of rows 4 and 5, each as 4 x 4 texels, and turned to the right.
    Pane near{.corner = {2, 1}, .size = {8, 12}, .map = {{30, 6}, {0, -0.25F}, {0.25F, 0}}};
    const Pane far{.signal = Signal::passed, .corner = {12, 0}, .size = {4, 2}, .map = {{0, 0}, {10, 0}, {0, 10}}};
    const Pane beyond{.corner = {15, 15}, .size = {2, 2}};
    const Pane without{.signal = Signal::noise, .corner = {12, 4}, .size = {2, 2}};
    for (const bool stretch : {false, true}) {
        near.stretch = stretch;
        const Inspection& inspection = look.ask({{16, 16}, {near, far, beyond, without}});
        ASSERT_EQ(inspection.panes.size(), 3U);
        EXPECT_FALSE(inspection.panes[2].has_values);
        for_each_pixel({16, 16}, [&](int x, int y) {
            const std::uint32_t texel = row_of(look.texels.data(), 16, y)[x];
            if (x >= 12 && y < 2) {
                EXPECT_EQ(texel != 0xFF000000U, x == 15 && y == 0) << x << ", " << y;
            } else if (x >= 2 && x < 10 && y >= 1 && y < 13) {
                const bool is_bright = x < 6 && y >= 5 && y < 9;
                EXPECT_EQ(texel & 255U, stretch ? (is_bright ? 255U : 0U) : (is_bright ? 130U : 100U))
                    << x << ", " << y;
            } else {
                EXPECT_EQ(texel, 0U) << x << ", " << y;
            }
        });
    }
}

TEST_P(Inspecting, AFirstFrameHasNoChangeWhateverTheBackgroundHeldBefore) {
    CloseLook look(backend());
    const std::vector<Image> images = film({37, 26}, 3, 1);
    look.show({}, std::span(images).first(2));
    look.processor->forget();
    look.evidence.pictures[0].frame = frame_of(images[2]);
    look.processor->load(look.evidence);
    look.processor->find_motion(Pass::preview);
    const PixelReading reading = look.ask({.probe = CameraPixel{0, {9, 7}}}).reading;
    EXPECT_EQ(reading.change, 0);
    EXPECT_GT(reading.background, 10);
}

TEST_P(Inspecting, ACameraOnANodeShowsThePictureThatItsNodeSent) {
    CloseLook look(backend());
    look.show({}, std::array{Image({8, 8}, 0)});
    const FramePtr dots = look.evidence.pictures[0].frame;
    auto frame = std::make_shared<Frame>(*dots);
    frame->points.emplace();
    frame->relayed = std::make_shared<Relayed>(Relayed{.picture = frame_of(Image({8, 8}, 77))});
    look.evidence.pictures[0].frame = frame;
    look.processor->load(look.evidence);
    look.processor->find_motion(Pass::preview);
    const Pane pane{.size = {8, 8}};
    const Inspection& inspection = look.ask(
        {{8, 8}, {pane, {.signal = Signal::change, .size = {8, 8}}}, CameraSet(1), {}, CameraPixel{0, {3, 3}}});
    EXPECT_EQ(look.texels, std::vector<std::uint32_t>(64, 0xFF4D4D4DU));
    EXPECT_EQ(inspection.reading.code, 77);
    EXPECT_FALSE(inspection.panes.at(1).has_values);
    EXPECT_FALSE(inspection.changes.at(0));
}

TEST_P(Inspecting, DepthIsReadUnderEachPixelOfALargerPicture) {
    const std::array<std::uint16_t, 2> millimetres{1500, 0};
    const std::array filtered_m{1.25F, 0.0F};
    const FramePtr frame = frame_of(Image({4, 2}, 9));
    Buffer picture;
    Buffer raw;
    Buffer filtered;
    Inspected camera;
    camera.job.now = backend().upload(frame->planes, picture);
    camera.depth.depth = {
        reinterpret_cast<const std::uint8_t*>(send_to<std::uint16_t>(backend(), millimetres, raw)), 4, {2, 1}};
    camera.depth.depth.sample_bytes = 2;
    camera.depth.depth_gain.scale = 1e-3F;
    camera.depth.metres = send_to<float>(backend(), filtered_m, filtered);
    std::array<PixelReading, 8> readings;
    const Buffer buffer = backend().allocate(sizeof readings);
    backend().inspect().read(camera, {.count = {4, 2}}, buffer.as<PixelReading>());
    backend().download(buffer.memory.get(), std::as_writable_bytes(std::span(readings)));
    for (std::size_t index = 0; index < readings.size(); ++index) {
        if (index % 4 < 2) {
            EXPECT_FLOAT_EQ(readings[index].raw_depth_m, 1.5F);
            EXPECT_EQ(readings[index].depth_m, 1.25F);
        } else {
            EXPECT_TRUE(std::isnan(readings[index].raw_depth_m) && std::isnan(readings[index].depth_m));
        }
    }
}

VS_ON_EACH_BACKEND(Inspecting);

/// Each signal of a picture, turned and shrunk, and again magnified and stretched.
InspectionRequest every_pane(glm::ivec2 size) {
    InspectionRequest request{.canvas = {5 * 47, 140}, .tallies = CameraSet(1), .probe = CameraPixel{0, {9, 7}}};
    const glm::vec2 far = size;
    for (int index = 0; index < 5; ++index) {
        const auto signal = static_cast<Signal>(index);
        request.panes.push_back(
            {0, signal, false, 0xFF4030, {47 * index, 0}, {45, 70}, {{0, far.y}, {0, -2.9F}, {2.9F, 0}}});
        request.panes.push_back(
            {0, signal, true, 0xFF4030, {47 * index + 1, 71}, {45, 67}, {{5.3F, 1.1F}, {0.2F, 0}, {0, 0.2F}}});
    }
    return request;
}

TEST(CudaAgainstCpu, InspectsTheSame) {
    const auto cuda = backend_named("cuda");
    if (!cuda) return;
    const auto cpu = backend_named("cpu");
    const glm::ivec2 size(203, 131);
    const InspectionRequest request = every_pane(size);
    for (const int bits : {8, 10}) {
        for (const MotionSettings motion :
             {MotionSettings{.sigmas = 2}, {MotionModel::difference, 4}, {MotionModel::none, 120}}) {
            SCOPED_TRACE(testing::Message() << bits << " bits, threshold " << motion.threshold);
            const std::vector<Image> images = film(size, 8, bits == 8 ? 1 : 4);
            CloseLook on_cuda(*cuda);
            CloseLook on_cpu(*cpu);
            on_cuda.show(motion, images, bits, true);
            on_cpu.show(motion, images, bits, true);
            const Inspection& found = on_cuda.ask(request, false);
            const Inspection& expected = on_cpu.ask(request, false);
            EXPECT_THAT(found.changes.at(0).value().tally.counts,
                        testing::ContainerEq(expected.changes[0]->tally.counts));
            EXPECT_EQ(found.reading.change, expected.reading.change);
            // A fused product may round to the next colour of a ramp. Frames, which are on the left, use integers.
            for_each_pixel(request.canvas, [&](int x, int y) {
                const auto part = [&](const CloseLook& look, unsigned shift) {
                    return static_cast<int>(row_of(look.texels.data(), request.canvas.x, y)[x] >> shift & 255U);
                };
                for (const unsigned shift : {0U, 8U, 16U, 24U})
                    ASSERT_NEAR(part(on_cuda, shift), part(on_cpu, shift), x < 47 ? 0 : 8) << x << ", " << y;
            });
        }
    }
}

/// Three cameras film a square that flies across, one that stands still, and one that flickers here and there.
class Fliers : public OnEachBackend {
protected:
    Engine open(std::vector<std::string> overrides) {
        std::string video = "YUV4MPEG2 W96 H96 F10:1 Cmono\n";
        for (int number = 0; number < frames; ++number) {
            std::string pixels(std::size_t{96} * 96, '\x28');
            const auto square_at = [&](int x, int y, int side) {
                for (int row = 0; row < side; ++row) pixels.replace((y + row) * 96 + x, side, side, '\xC0');
            };
            square_at(10 + 2 * number, 47 - flier_side / 2, flier_side);
            square_at(8, 8, 3);
            square_at(number * number * 37 % 90, 70 + number * number % 23, 3);
            video += "FRAME\n" + pixels;
        }
        scratch.put("a.y4m", video);
        overrides.insert(overrides.begin(), {"motion.model=none", "motion.threshold=100"});
        const char* text =
            "[volume]\nsize = [16, 16, 16]\noutside = 'tracked'\n"
            "[[camera]]\nsource = 'a.y4m'\nposition = [0, -10, 0]\nheading = 0\n"
            "[[camera]]\nsource = 'a.y4m'\nposition = [10, 0, 0]\nheading = 270\n";
        return {parse_scene(text + more, scratch / "s.toml", overrides),
                backend(),
                {Task::watch, [this](const std::string& warning) { warnings += warning; }}};
    }

    /// Of the flying square in the first camera, after that many moments.
    CameraSpots::Spot flier(const std::vector<std::string>& overrides, int moments = frames) {
        Engine engine = open(overrides);
        for (int moment = 0; moment < moments; ++moment) engine.step();
        HostDisplay display(backend());
        const InspectionRequest request{.spots = CameraSet(1)};
        spots = display.paint(engine, &request).inspection->spots.at(0);
        return spot_in_row(47);
    }

    [[nodiscard]] CameraSpots::Spot spot_in_row(float row) const {
        for (const CameraSpots::Spot& spot : spots.spots) {
            if (std::abs(spot.pixel.y - row) < 1) return spot;
        }
        throw Error("no spot in row {}", row);
    }

    static constexpr int frames = 30;
    int flier_side = 3;
    Scratch scratch;
    std::string more, warnings;
    CameraSpots spots;
};

TEST_P(Fliers, EachSpotSaysHowFarItHasCome) {
    EXPECT_EQ(flier({}, 1).fate, Fate::lone);
    EXPECT_EQ(flier({}, 3).fate, Fate::young);
    const CameraSpots::Spot tracked = flier({});
    EXPECT_EQ(tracked.fate, Fate::tracked);
    EXPECT_EQ(tracked.partners, CameraSet(2));
    EXPECT_EQ(spot_in_row(9).fate, Fate::still);
    EXPECT_TRUE(std::ranges::any_of(spots.trails, [](glm::vec2 at) { return at.x < 20 && std::abs(at.y - 47) < 1; }));
    EXPECT_EQ(flier({"camera.cam2.tilt=12"}).fate, Fate::unmatched);
    EXPECT_EQ(flier({"targets.patience=100"}).fate, Fate::too_brief);
    EXPECT_EQ(flier({"targets.max_speed=0.2"}).fate, Fate::too_fast);
    flier_side = 9;  // as a point has no size
    EXPECT_EQ(flier({"targets.max_size=0.01"}).fate, Fate::too_large);
}

TEST_P(Fliers, ACamerasOwnThresholdHoldsForItAlone) {
    Engine engine = open({"camera.cam2.threshold=200"});
    engine.step(Pass::preview);
    const double share = engine.moment()->states[0].changed_share;
    EXPECT_GT(share, 0);
    EXPECT_EQ(engine.moment()->states[1].changed_share, 0);
    // At once, also for the moment that is held. The automatic one of this model is 127.
    Scene scene = engine.scene();
    scene.cameras[1].threshold = automatic;
    scene.cameras[0].threshold = 200;
    engine.apply(scene);
    engine.recompute();
    EXPECT_EQ(engine.moment()->states[0].changed_share, 0);
    EXPECT_EQ(engine.moment()->states[1].changed_share, share);
}

TEST_P(Fliers, ACameraThatIsNotEnabledChangesNothingHoweverWrongItIs) {
    const auto outcome = [&] {
        Engine engine = open({"projection.min_cameras=3"});
        std::vector<glm::dvec3> places;
        while (const MomentPtr moment = engine.step()) {
            for (const TrackState& track : moment->tracks) places.push_back(track.point.position);
        }
        return std::pair(places, engine.examiner().conclude()->size());
    };
    const auto of_two = outcome();
    ASSERT_FALSE(of_two.first.empty());
    more = "[[camera]]\nsource = 'a.y4m'\nposition = [0, 10, 0]\nheading = 180\ntilt = 9\n";
    EXPECT_TRUE(outcome() != of_two);
    more += "enabled = false\n";
    EXPECT_TRUE(outcome() == of_two);
    // A faster one would set the moments.
    scratch.put("fast.y4m", "YUV4MPEG2 W2 H2 F37:1 Cmono\nFRAME\nabcdFRAME\nbcdeFRAME\ncdefFRAME\ndefg");
    more = "[[camera]]\nsource = 'fast.y4m'\nenabled = false\n";
    EXPECT_TRUE(outcome() == of_two);
    more = "[[camera]]\nsource = 'gone.mp4'\nenabled = false\n";
    EXPECT_TRUE(outcome() == of_two);
    EXPECT_NE(warnings.find("gone.mp4"), std::string::npos);
}

VS_ON_EACH_BACKEND(Fliers);

}  // namespace
}  // namespace vs::test
