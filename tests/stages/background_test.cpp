#include "bench/baseline/plain_texture.hpp"
#include "core/settings.hpp"
#include "tests/support/scenes/watcher.hpp"

namespace vs::test {
namespace {

constexpr glm::ivec2 picture(67, 41);
constexpr glm::ivec2 middle(33, 20);

/// Grey, with one brighter pixel.
Image dotted(glm::ivec2 at, int rise, int level = 1) {
    Image image(picture, 50 * level);
    image.at(at.x, at.y) += rise * level;
    return image;
}

/// The model, one pixel at a time.
class PlainBackground {
public:
    explicit PlainBackground(glm::ivec2 size) : motion(size), evidence(size), mean_(size), noise_(size) {}

    void show(const Image& image, const MotionRule& rule) {
        for_each_pixel(image.size, [&](int x, int y) {
            const Texture now = bench::plain_texture([&](int u, int v) { return image.at(u, v); }, image.size, {x, y});
            if (rule.first) mean_.at(x, y) = now.contrast;
            const int sigma = std::max(noise_.at(x, y), rule.noise_floor / 2);
            evidence.at(x, y) = std::clamp(evidence_one * (now.contrast - mean_.at(x, y)) / sigma, -127, 127);
            motion.at(x, y) = background_motion(now, mean_.at(x, y), noise_.at(x, y), rule);
        });
    }

    Image motion, evidence;

private:
    Image mean_, noise_;
};

std::vector<glm::ivec2> awkward_sizes() {
    std::vector<glm::ivec2> sizes{picture, {513, 35}, {1030, 5}};
    for (int side = 1; side <= 13; ++side) sizes.insert(sizes.end(), {{side, 14 - side}, {side, side}});
    return sizes;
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
                backend().find_motion(settings.model, std::array{job});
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
        EXPECT_EQ(motion.at(8, 4), std::floor(2 * ((160.0 / 4 - 160.0 / 64) / sigma - 4)) + 1);
        EXPECT_EQ(motion.at(7, 4), std::floor(2 * ((160.0 / 8 - 160.0 / 64 - 10) / sigma - 4)) + 1);
        EXPECT_EQ(watcher.changed(), 5U);
        watcher.show(plain);
        EXPECT_EQ(watcher.changed(), 0U);
    }
}

TEST_P(BackgroundModel, JudgesEachPixelByItsOwnNoise) {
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
    const std::array at_middle{Prior{.holds = true}};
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
    const std::array at_middle{Prior{.holds = true}};
    Watcher watcher(backend(), picture, {});
    for (int frame = 0; frame < 40; ++frame) watcher.show(dotted(middle, 60));
    watcher.show(dotted(middle, 0), 8, at_middle);
    EXPECT_GT(watcher.changed(), 0U);
    for (int frame = 0; frame < 100; ++frame) watcher.show(dotted(middle, 0), 8, at_middle);
    EXPECT_EQ(watcher.changed(), 0U);
}

VS_ON_EACH_BACKEND(BackgroundModel);

}  // namespace
}  // namespace vs::test
