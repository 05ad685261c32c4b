#include <numeric>

#include "bench/baseline/plain_texture.hpp"
#include "core/settings.hpp"
#include "core/stages/motion.hpp"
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
            masked.set_mask(mask_of(mask));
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

            masked.set_mask(nullptr);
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

constexpr glm::ivec2 picture(67, 41);
constexpr glm::ivec2 middle(33, 20);

/// Grey, with one brighter pixel.
Image dotted(glm::ivec2 at, int rise, int level = 1) {
    Image image(picture, 50 * level);
    image.at(at.x, at.y) += rise * level;
    return image;
}

/// The model, one tile at a time.
class PlainBackground {
public:
    explicit PlainBackground(glm::ivec2 size)
        : motion(size), evidence(size), count_((size + tile_side - 1) / tile_side), tiles_(count_of({count_, 1})) {}

    void show(const Image& image, const MotionRule& rule) {
        for_each_pixel(count_, [&](int x, int y) {
            tile(x, y).show([&](int u, int v) { return image.at(u, v); }, image.size, {x, y}, rule);
        });
        for_each_pixel(image.size, [&](int x, int y) {
            motion.at(x, y) = tile(x / 4, y / 4).motion[y % 4 * 4 + x % 4];
            evidence.at(x, y) = tile(x / 4, y / 4).evidence[y % 4 * 4 + x % 4];
        });
    }

    void hold(const Hold& hold) {
        for_each_pixel(hold.high - hold.low, [&](int x, int y) {
            tile((hold.low.x + x) / 4, (hold.low.y + y) / 4).background.state.is_held = true;
        });
    }

    /// Whether the job's background is the same.
    bool has_learnt(Backend& backend, MotionJob job) {
        auto bytes = bench::download(backend, static_cast<const std::byte*>(job.background),
                                     static_cast<int>(background_bytes(job.map)));
        job.background = bytes.data();
        bool is_same = true;
        for_each_pixel(count_ * 4, [&](int x, int y) {
            const TileBackground& plain = tile(x / 4, y / 4).background;
            is_same = is_same && steps_of_row(job, y)[x] == plain.steps[y % 4 * 4 + x % 4] &&
                      words_of_row(job, y / 4)[x / 4] == plain.state.word();
        });
        return is_same;
    }

    Image motion, evidence;

private:
    bench::PlainTile& tile(int x, int y) { return row_of(tiles_.data(), count_.x, y)[x]; }

    glm::ivec2 count_;
    std::vector<bench::PlainTile> tiles_;
};

std::vector<glm::ivec2> awkward_sizes() {
    std::vector<glm::ivec2> all{picture, {513, 35}, {1030, 5}};
    for (int side = 1; side <= 13; ++side) all.insert(all.end(), {{side, 14 - side}, {side, side}});
    return all;
}

using BackgroundModel = OnEachBackend;

TEST_P(BackgroundModel, MotionAndEvidenceAreThoseOfAPlainLoopUpToEveryEdge) {
    const MotionSettings settings{.sigmas = 1.5};
    const Buffer changed = backend().allocate(sizeof(std::uint32_t));
    Random random(1);
    std::uint32_t moving = 0;
    for (const glm::ivec2 size : awkward_sizes()) {
        for (const int bits : {8, 16}) {
            Channel channel;
            PlainBackground plain(size);
            for (int frame = 0; frame < 7; ++frame) {
                SCOPED_TRACE(testing::Message() << size.x << " x " << size.y << ", " << bits << " bits, " << frame);
                const Image image = noise_image(size, 0, (1 << (frame % 3 == 2 ? bits : bits - 3)) - 1, random);
                const bool with_evidence = frame >= 3;
                channel.load(backend(), frame_of(image, bits));
                MotionJob job = channel.next_job(backend(), settings, with_evidence, true).value();
                job.changed = changed.as<std::uint32_t>();
                backend().motion().find(settings.model, std::array{job});
                plain.show(image, job.rule);
                ASSERT_EQ(largest_gap(HostMotion(backend(), job.map).image(), plain.motion), 0);
                ASSERT_EQ(bench::download(backend(), job.changed, 1)[0], count_changed(plain.motion));
                moving += count_changed(plain.motion);
                if (!with_evidence) continue;
                // In 16 bits, the division is of numbers that a float has to round.
                ASSERT_LE(largest_gap(read_image(backend(), job.evidence, size, job.map.pixel_pitch()), plain.evidence),
                          bits == 8 ? 0 : 1);
            }
        }
    }
    EXPECT_GT(moving, 10'000U);
}

// The CPU has a shorter way for still tiles, which pictures that are all noise never take.
TEST_P(BackgroundModel, StillPixelsLearnAsThoseOfAPlainLoop) {
    const glm::ivec2 size(203, 21);
    const Buffer changed = backend().allocate(sizeof(std::uint32_t));
    Random random(2);
    for (const MotionSettings settings : {MotionSettings{}, {.sigmas = 2}, {.sigmas = 20}, {.threshold = 9}}) {
        for (const int noise : {2, 12, 120}) {
            const Image scenery = noise_image(size, 0, (255 - noise) * (noise == 12 ? 0 : 1), random);
            Channel channel;
            PlainBackground plain(size);
            for (int frame = 0; frame < 45; ++frame) {
                Image image = noise_image(size, 0, noise, random);
                for_each_pixel(size, [&](int x, int y) {
                    const bool is_dot = frame % 15 > 8 && y / 4 == 2 && x / 4 == frame / 2;
                    image.at(x, y) = is_dot ? 255 : image.at(x, y) + scenery.at(x, y);
                });
                channel.load(backend(), frame_of(image, 8));
                MotionJob job = channel.next_job(backend(), settings, false, true).value();
                job.changed = changed.as<std::uint32_t>();
                if (frame % 4 == 3) {
                    const Hold hold{0, {frame, 3}, {frame + 90, 12}};
                    backend().motion().hold(std::array{job}, std::array{hold});
                    plain.hold(hold);
                }
                backend().motion().find(settings.model, std::array{job});
                plain.show(image, job.rule);
                ASSERT_EQ(largest_gap(HostMotion(backend(), job.map).image(), plain.motion), 0) << frame;
                ASSERT_TRUE(plain.has_learnt(backend(), job)) << "noise " << noise << ", frame " << frame;
            }
        }
    }
}

TEST_P(BackgroundModel, APassingDotCountsInHalvesOfTheNoiseAndLeavesNoTrace) {
    for (const int sign : {1, -1}) {
        Watcher watcher(backend(), picture, {});
        const Image plain(picture, sign > 0 ? 40 : 200);
        for (int frame = 0; frame < 40; ++frame) watcher.show(plain);
        Image spotted = plain;
        spotted.at(8, 4) += sign * 160;
        const Image motion = watcher.show(spotted).image();
        // The noise is at its floor, and the limit is four times that. Beside the dot, shake adds ten levels.
        const double sigma = make_motion_rule({}, {}, 1).noise_floor / double{fixed_one};
        const double step = (1 << TileState::finest_shift) / double{fixed_one};
        EXPECT_EQ(motion.at(8, 4), std::floor(2 * ((160.0 / 4 - 160.0 / 64 - step) / sigma - 4)) + 1);
        EXPECT_EQ(motion.at(7, 4), std::floor(2 * ((160.0 / 8 - 160.0 / 64 - step - 10) / sigma - 4)) + 1);
        EXPECT_EQ(watcher.changed(), 5U);
        watcher.show(plain);
        EXPECT_EQ(watcher.changed(), 0U);
    }
}

TEST_P(BackgroundModel, JudgesEachTileByItsOwnNoise) {
    for (const int bits : {8, 16}) {
        const int level = bits == 8 ? 1 : 257;
        Random random(2);
        const auto calm_left_noisy_right = [&](int rise) {
            Image image = noise_image(picture, 40 * level, 160 * level, random);
            for_each_pixel({32, picture.y}, [&](int x, int y) { image.at(x, y) = 100 * level; });
            for (const int x : {10, 50}) image.at(x, 20) += rise * level;
            return image;
        };
        Watcher watcher(backend(), picture, {});
        for (int frame = 0; frame < 80; ++frame) watcher.show(calm_left_noisy_right(0), bits);
        const Image motion = watcher.show(calm_left_noisy_right(30), bits).image();
        EXPECT_GT(motion.at(10, 20), 0);
        EXPECT_EQ(motion.at(50, 20), 0);
        EXPECT_LT(watcher.changed(), 5U);
    }
}

// Contrast keeps 0.34 of the noise in all pixels, and 15 / 64 of that in one.
TEST_P(BackgroundModel, ATilesNoiseIsThatOfItsNoisiestPixelWhetherAllFlickerOrOne) {
    const glm::ivec2 size(160, 96);
    const Buffer changed = backend().allocate(sizeof(std::uint32_t));
    for (const bool is_lone : {false, true}) {
        Random random(7);
        Channel channel;
        MotionJob job;
        for (int frame = 0; frame < 300; ++frame) {
            Image image = noisy_image(size, 12, random, [](int, int) { return 128.0; });
            for_each_pixel(size, [&](int x, int y) {
                if (is_lone && (x % 16 != 5 || y % 16 != 5)) image.at(x, y) = 128;
            });
            channel.load(backend(), frame_of(image, 8));
            job = channel.next_job(backend(), {}, false, true).value();
            job.changed = changed.as<std::uint32_t>();
            backend().motion().find(MotionModel::background, std::array{job});
        }
        double sum = 0;
        for_each_pixel(size / 16, [&](int x, int y) {
            sum +=
                TileState::of(bench::download(backend(), words_of_row(job, 4 * y + 1), 40)[4 * x + 1]).noise(job.rule);
        });
        EXPECT_NEAR(sum / 60 / fixed_one / (12 * (is_lone ? 15.0 / 64 : 0.34)), 1, 0.15) << is_lone;
    }
}

TEST_P(BackgroundModel, AStillPictureOfAnyContrastHasNoMotionAtAnyThreshold) {
    for (const int bits : {8, 10, 16}) {
        Random random(8);
        Image image = noise_image(picture, 0, 1, random);
        for (int& value : image.values) value *= (1 << bits) - 1;
        Watcher watcher(backend(), picture, {.threshold = 0});
        for (int frame = 0; frame < 300; ++frame) {
            watcher.show(image, bits);
            ASSERT_EQ(watcher.changed(), 0U) << bits << " bits, frame " << frame;
        }
    }
}

TEST_P(BackgroundModel, IgnoresAStepOfExposureAndADriftingCloudButNotADot) {
    Random random(3);
    Watcher watcher(backend(), picture, {});
    const auto sky = [&](int frame, double dot) {
        return noisy_image(picture, 1, random, [&](int x, int y) {
            const double cloud = 60 * std::exp(-(square(x + 20 - 0.8 * frame) + square(y - 15)) / (2 * square(18.0)));
            return (frame < 60 ? 1 : 1.3) * (80 + 0.3 * y + cloud) + dot * spot_at(x, y, middle);
        });
    };
    for (int frame = 0; frame < 90; ++frame) {
        watcher.show(sky(frame, 0));
        ASSERT_EQ(watcher.changed(), 0U) << "frame " << frame;
    }
    EXPECT_GT(watcher.show(sky(90, -25)).image().at(middle.x, middle.y), 0);
    EXPECT_LE(watcher.changed(), 9U);
}

TEST_P(BackgroundModel, AbsorbsAStandingDotUnlessItIsHeld) {
    const std::array at_middle{Prior{.width_m = 1.5}};
    for (const int bits : {8, 16}) {
        const int level = bits == 8 ? 1 : 257;
        Watcher watcher(backend(), picture, {});
        for (int frame = 0; frame < 40; ++frame) watcher.show(dotted(middle, 0, level), bits);
        Image dots = dotted(middle, 60, level);
        dots.at(10, 10) += 60 * level;
        const Image fresh = watcher.show(dots, bits, at_middle).image();
        ASSERT_GT(fresh.at(10, 10), 0);

        for (int frame = 0; frame < 100; ++frame) watcher.show(dots, bits, at_middle);
        const Image later = watcher.show(dots, bits, at_middle).image();
        EXPECT_EQ(later.at(middle.x, middle.y), fresh.at(10, 10));
        EXPECT_EQ(later.at(10, 10), 0);

        for (int frame = 0; frame < 100; ++frame) watcher.show(dots, bits);
        EXPECT_EQ(watcher.changed(), 0U) << "a hold lasts one frame";
    }
}

TEST_P(BackgroundModel, AHoldDoesNotKeepTheHoleThatSomethingLeft) {
    const std::array at_middle{Prior{.width_m = 1.5}};
    Watcher watcher(backend(), picture, {});
    for (int frame = 0; frame < 40; ++frame) watcher.show(dotted(middle, 60));
    watcher.show(dotted(middle, 0), 8, at_middle);
    EXPECT_GT(watcher.changed(), 0U);
    for (int frame = 0; frame < 100; ++frame) watcher.show(dotted(middle, 0), 8, at_middle);
    EXPECT_EQ(watcher.changed(), 0U);
}

VS_ON_EACH_BACKEND(BackgroundModel);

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
