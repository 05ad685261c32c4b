#include <numeric>

#include "cpu/backend.hpp"
#include "tests/support/scenes/watcher.hpp"

namespace vs::test {
namespace {

// The last three span more than one block, and more than one sweep of the scans across and down, on a GPU.
constexpr std::array<glm::ivec2, 7> sizes{
    {{1, 1}, {3, 5}, {32, 32}, {67, 41}, {530, 70}, {8203, 9}, {5, max_picture_side}}};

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
        Watcher watcher(backend(), size, {MotionModel::none, 0});
        watcher.show(speckled_image(size, 40, random));
        const Image image = size.x % 2 == 0 ? speckled_image(size, 40, random) : noise_image(size, 0, 255, random);
        const HostMotion motion = watcher.show(image);
        EXPECT_EQ(largest_gap(motion.image(), image), 0);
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

TEST_P(Motion, AMaskHidesItsPixelsAndNoOthersUnderEveryModel) {
    Random random(4);
    for (const MotionModel model : {MotionModel::background, MotionModel::difference, MotionModel::none}) {
        for (const int scale : {1, 3}) {
            const int bits = scale == 1 ? 8 : 16;
            SCOPED_TRACE(testing::Message() << "model " << static_cast<int>(model) << ", mask at 1 / " << scale);
            const glm::ivec2 size(69, 39);
            const Image mask = noise_image(size / scale, 0, 1, random);
            Watcher open(backend(), size, {model, 5});
            Watcher masked(backend(), size, {model, 5});
            masked.processor().set_mask(0, mask_of(mask));
            open.show(Image(size), bits);
            masked.show(Image(size), bits);

            const Image image = noise_image(size, 0, (1 << bits) - 1, random);
            const Image unmasked = open.show(image, bits).image();
            Image expected = unmasked;
            for_each_pixel(size, [&](int x, int y) { expected.at(x, y) *= mask.at(x / scale, y / scale); });
            ASSERT_GT(count_changed(expected), 500U);
            const HostMotion found = masked.show(image, bits);
            EXPECT_EQ(largest_gap(found.image(), expected), 0);
            EXPECT_EQ(masked.changed(), count_changed(expected));
            EXPECT_EQ(found.map().sum({{0, 0}, found.map().tile_count}),
                      static_cast<std::uint32_t>(std::accumulate(expected.values.begin(), expected.values.end(), 0)));

            masked.processor().set_mask(0, nullptr);
            const Image next = noise_image(size, 0, (1 << bits) - 1, random);
            EXPECT_EQ(largest_gap(masked.show(next, bits).image(), open.show(next, bits).image()), 0);
        }
    }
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
