#include <algorithm>

#include "cpu/backend.hpp"
#include "tests/backends/scenes.hpp"

namespace vs::test {
namespace {

// The last two span more than one block, and more than one sweep of the scan, on a GPU.
constexpr std::array<glm::ivec2, 6> sizes{{{1, 1}, {3, 5}, {32, 32}, {67, 41}, {530, 70}, {8203, 9}}};

/// One camera's motion, frame after frame.
class Watcher {
public:
    Watcher(Backend& backend, glm::ivec2 size, const MotionSettings& motion)
        : backend_(backend), processor_(backend, 1, {.motion = motion}) {
        processor_.place(0, camera_at({0, -5, 0}, {0, 0, 0}, size));
    }
    HostMotion show(const Image& image, int bits = 8) {
        processor_.load(std::array{frame_of(image, bits)});
        processor_.find_motion(Pass::commit);
        processor_.project();
        return {backend_, processor_.views()[0].motion};
    }
    std::uint32_t changed() { return processor_.changed_pixels()[0]; }

private:
    Backend& backend_;
    Processor processor_;
};

std::uint32_t count_changed(const Image& motion) {
    return static_cast<std::uint32_t>(
        std::count_if(motion.values.begin(), motion.values.end(), [](int value) { return value != 0; }));
}

/// How far `now` is from `before` on a scale of 0 to 255, where that is above `threshold`.
Image change_above(const Image& now, const Image& before, int bits, int threshold) {
    const int codes_a_level = ((1 << bits) - 1) / 255;
    Image motion(now.size);
    for (std::size_t index = 0; index < now.values.size(); ++index) {
        const int codes = std::abs(now.values[index] - before.values[index]);
        if (codes > threshold * codes_a_level) motion.values[index] = (codes + codes_a_level / 2) / codes_a_level;
    }
    return motion;
}

int largest_gap(const Image& a, const Image& b) {
    int gap = 0;
    for (std::size_t i = 0; i < a.values.size(); ++i) gap = std::max(gap, std::abs(a.values[i] - b.values[i]));
    return gap;
}

using Motion = OnEachBackend;

TEST_P(Motion, DifferenceIsTheChangeAboveTheThreshold) {
    Random random(1);
    for (const glm::ivec2 size : sizes) {
        for (const int bits : {8, 16}) {
            for (const int threshold : {20, 240}) {
                SCOPED_TRACE(testing::Message() << size.x << " wide, " << bits << " bits, above " << threshold);
                Watcher watcher(backend(), size, {MotionModel::difference, static_cast<double>(threshold)});
                Image before = noise_image(size, 0, (1 << bits) - 1, random);
                EXPECT_EQ(count_changed(watcher.show(before, bits).image()), 0U);
                for (int frame = 0; frame < 2; ++frame) {
                    const Image now = noise_image(size, 0, (1 << bits) - 1, random);
                    const Image expected = change_above(now, before, bits, threshold);
                    EXPECT_LE(largest_gap(watcher.show(now, bits).image(), expected), bits == 8 ? 0 : 1);
                    EXPECT_EQ(watcher.changed(), count_changed(expected));
                    before = now;
                }
            }
        }
    }
}

TEST_P(Motion, NoneTakesTheFrameItself) {
    Random random(2);
    for (const glm::ivec2 size : sizes) {
        for (const int bits : {8, 16}) {
            Watcher watcher(backend(), size, {MotionModel::none, 100});
            const Image now = noise_image(size, 0, (1 << bits) - 1, random);
            const Image expected = change_above(now, Image(size), bits, 100);
            EXPECT_LE(largest_gap(watcher.show(now, bits).image(), expected), bits == 8 ? 0 : 1);
            EXPECT_EQ(watcher.changed(), count_changed(expected));
        }
    }
}

TEST_P(Motion, EndsWhenThePictureStandsStill) {
    const glm::ivec2 size(67, 41);
    Watcher watcher(backend(), size, {MotionModel::difference, 10});
    watcher.show(Image(size, 0));
    EXPECT_EQ(count_changed(watcher.show(Image(size, 99)).image()), 67U * 41U);
    const HostMotion still = watcher.show(Image(size, 99));
    EXPECT_EQ(count_changed(still.image()), 0U);
    EXPECT_EQ(still.map().sum({{0, 0}, still.map().tile_count}), 0U);
    EXPECT_EQ(watcher.changed(), 0U);
}

TEST_P(Motion, TheTableSumsAnyRectangleOfTiles) {
    Random random(3);
    for (const glm::ivec2 size : sizes) {
        const Image image = noise_image(size, 0, 255, random);
        const HostMotion motion = Watcher(backend(), size, {MotionModel::none, 0}).show(image);
        const glm::ivec2 tiles = motion.map().tile_count;
        for (int trial = 0; trial < 100; ++trial) {
            TileRect rect{{0, 0}, tiles};
            if (trial > 0) rect.low = {random.below(tiles.x), random.below(tiles.y)};
            if (trial > 9)
                rect.high -= glm::ivec2{random.below(tiles.x - rect.low.x), random.below(tiles.y - rect.low.y)};
            int expected = 0;
            for (int y = 4 * rect.low.y; y < std::min(4 * rect.high.y, size.y); ++y) {
                for (int x = 4 * rect.low.x; x < std::min(4 * rect.high.x, size.x); ++x) expected += image.at(x, y);
            }
            ASSERT_EQ(motion.map().sum(rect), static_cast<std::uint32_t>(expected)) << size.x << " wide";
        }
    }
}

TEST_P(Motion, BackgroundJudgesEachPixelByItsOwnNoise) {
    const glm::ivec2 size(67, 41);
    for (const int bits : {8, 16}) {
        const int level = bits == 8 ? 1 : 257;
        Random random(4);
        const auto calm_left_noisy_right = [&](int step) {
            Image image = noise_image(size, 60 * level, 140 * level, random);
            for (int y = 0; y < size.y; ++y) {
                for (int x = 0; x < 32; ++x) image.at(x, y) = 100 * level;
                for (int x = 0; x < size.x; ++x) image.at(x, y) += step * level;
            }
            return image;
        };
        Watcher watcher(backend(), size, {});
        for (int frame = 0; frame < 80; ++frame) watcher.show(calm_left_noisy_right(0), bits);
        EXPECT_LT(watcher.changed(), 10U);

        const Image motion = watcher.show(calm_left_noisy_right(9), bits).image();
        EXPECT_EQ(motion.at(10, 20), 9) << "nine times the noise floor of one level";
        EXPECT_EQ(watcher.changed(), count_changed(motion));
        EXPECT_NEAR(watcher.changed(), 32 * 41, 60);
    }
}

TEST_P(Motion, BackgroundBlursByOnePixelAndKeepsNoTraceOfAPassingSpot) {
    const glm::ivec2 size(21, 14);
    Watcher watcher(backend(), size, {});
    const Image plain(size, 50);
    for (int frame = 0; frame < 40; ++frame) watcher.show(plain);
    Image spotted = plain;
    spotted.at(8, 4) += 160;
    const Image motion = watcher.show(spotted).image();
    EXPECT_EQ(motion.at(8, 4), 40);
    EXPECT_EQ(motion.at(7, 4), 20);
    EXPECT_EQ(motion.at(9, 3), 10);
    EXPECT_EQ(watcher.changed(), 9U);
    watcher.show(plain);
    EXPECT_EQ(watcher.changed(), 0U);
}

TEST_P(Motion, BackgroundAbsorbsALastingChange) {
    const glm::ivec2 size(9, 6);
    Watcher watcher(backend(), size, {});
    for (int frame = 0; frame < 40; ++frame) watcher.show(Image(size, 50));
    watcher.show(Image(size, 150));
    EXPECT_EQ(watcher.changed(), 9U * 6U);
    for (int frame = 0; frame < 60; ++frame) watcher.show(Image(size, 150));
    EXPECT_EQ(watcher.changed(), 0U);
}

TEST_P(Motion, CamerasMayDifferInSizeAndDepth) {
    Random random(5);
    const std::array cameras{camera_at({0, -5, 0}, {0, 0, 0}, {530, 9}), camera_at({5, 0, 0}, {0, 0, 0}, {13, 70})};
    Processor processor = make_processor(backend(), cameras, plain_settings({1, 1, 1}));
    const std::array images{noise_image({530, 9}, 0, 3, random), noise_image({13, 70}, 0, 3, random)};
    processor.load(std::array{frame_of(images[0], 8), frame_of(images[1], 10)});
    processor.find_motion(Pass::commit);
    EXPECT_EQ(processor.changed_pixels()[0], count_changed(images[0]));
    EXPECT_EQ(processor.changed_pixels()[1], count_changed(images[1]));
}

VS_ON_EACH_BACKEND(Motion);

TEST(CudaAgainstCpu, MotionIsTheSameBitForBit) {
    const auto cuda = backend_named("cuda");
    if (!cuda) return;
    const auto cpu = cpu::make_backend();
    Random random(6);
    for (const MotionModel model : {MotionModel::background, MotionModel::difference, MotionModel::none}) {
        for (const glm::ivec2 size : sizes) {
            for (const int bits : {8, 10, 16}) {
                Watcher on_cuda(*cuda, size, {.model = model, .sigmas = 1.5});
                Watcher on_cpu(*cpu, size, {.model = model, .sigmas = 1.5});
                for (int frame = 0; frame < 6; ++frame) {
                    const Image image = noise_image(size, 0, (1 << (frame % 3 == 2 ? bits : bits - 3)) - 1, random);
                    ASSERT_EQ(largest_gap(on_cuda.show(image, bits).image(), on_cpu.show(image, bits).image()), 0)
                        << "model " << static_cast<int>(model) << ", " << size.x << " wide, " << bits << " bits";
                    ASSERT_EQ(on_cuda.changed(), on_cpu.changed());
                }
            }
        }
    }
}

}  // namespace
}  // namespace vs::test
