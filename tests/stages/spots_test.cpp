#include "core/stages/spots.hpp"

#include <numbers>

#include <glm/geometric.hpp>

#include "cpu/backend.hpp"
#include "tests/support/scenes/watcher.hpp"

namespace vs::test {
namespace {

constexpr glm::ivec2 picture(96, 64);
constexpr double sky = 140;

std::vector<Observation> spots_of(Watcher& watcher) {
    std::vector<Observation> spots;
    watcher.processor().find_spots();
    watcher.processor().list_observations(spots);
    return spots;
}

/// The spots of one picture, in which each pixel's motion is its value.
std::vector<Observation> spots_in(Backend& backend, const Image& image) {
    Watcher watcher(backend, image.size, {MotionModel::none, 0});
    watcher.show(image);
    return spots_of(watcher);
}

/// A camera with default settings that has learnt a grey sky with a little noise.
class Sky {
public:
    explicit Sky(Backend& backend, glm::ivec2 size = picture, int bits = 8)
        : watcher_(backend, size, {}), size_(size), bits_(bits) {
        show([](int /*x*/, int /*y*/) { return 0; }, 30);
    }
    /// Adds `levels(x, y)` to the sky for so many frames, and gives the spots of the last.
    template <class Levels>
    std::vector<Observation> show(const Levels& levels, int frames = 1) {
        const double codes = bits_ == 8 ? 1 : 257;
        for (; frames > 0; --frames) {
            watcher_.show(
                noisy_image(size_, 0.7 * codes, random_, [&](int x, int y) { return codes * (sky + levels(x, y)); }),
                bits_);
        }
        return spots_of(watcher_);
    }
    std::uint32_t changed() { return watcher_.changed(); }

private:
    Watcher watcher_;
    glm::ivec2 size_;
    int bits_;
    Random random_{1};
};

/// An even ellipse with a soft edge.
double ellipse_at(int x, int y, glm::dvec2 centre, glm::dvec2 radii) {
    const double inside_px = (1 - glm::length((glm::dvec2(x, y) - centre) / radii)) * std::min(radii.x, radii.y);
    return std::clamp(inside_px + 0.5, 0.0, 1.0);
}

double miss_px(const Observation& spot, glm::dvec2 drawn) {
    return glm::distance(glm::dvec2(spot.pixel), drawn);
}

using Spots = OnEachBackend;

TEST_P(Spots, ASpotHasTheCentroidSpreadAndSumOfItsMotion) {
    Image image(picture);
    EXPECT_TRUE(spots_in(backend(), image).empty());
    image.at(20, 12) = 50;
    image.at(21, 12) = 100;
    image.at(21, 13) = 50;
    const std::vector<Observation> spots = spots_in(backend(), image);
    ASSERT_EQ(spots.size(), 1U);
    EXPECT_LT(miss_px(spots[0], {20.75, 12.25}), 1e-4);
    EXPECT_NEAR(spots[0].radius_px, std::sqrt(2 * 0.25 * 0.75), 1e-4);
    EXPECT_EQ(spots[0].contrast, 200);
    EXPECT_FALSE(spots[0].is_part);
}

TEST_P(Spots, APointIsOneSpotWithoutItsHaloAndIsPlacedToATenthOfAPixel) {
    for (const int bits : {8, 16}) {
        Sky camera(backend(), picture, bits);
        Random random(2);
        for (int trial = 0; trial < 24; ++trial) {
            const double levels = std::array{-110, -40, 40, 110}[static_cast<std::size_t>(trial % 4)];
            const int row = trial / 6;
            const glm::dvec2 drawn{12 + trial % 6 * 14 + random.between(0, 1), 10 + row * 14 + random.between(0, 1)};
            SCOPED_TRACE(testing::Message() << bits << " bits, trial " << trial);
            const auto spots = camera.show([&](int x, int y) { return levels * spot_at(x, y, drawn); });
            ASSERT_EQ(spots.size(), 1U);
            EXPECT_LT(miss_px(spots[0], drawn), 0.1);
            EXPECT_NEAR(spots[0].shade / (2 * std::numbers::pi * levels), 1, 0.15);
        }
    }
}

TEST_P(Spots, TwoPointsFourPixelsApartAreTwoSpots) {
    for (const glm::dvec2 apart : {glm::dvec2(4, 0), glm::dvec2(0, 4), glm::dvec2(2.83, 2.83)}) {
        Sky camera(backend());
        const glm::dvec2 first(40.2, 30.1);
        const auto spots =
            camera.show([&](int x, int y) { return -80 * (spot_at(x, y, first) + spot_at(x, y, first + apart)); });
        ASSERT_EQ(spots.size(), 2U) << apart.x;
        const std::size_t nearer = miss_px(spots[0], first) < miss_px(spots[1], first) ? 0 : 1;
        EXPECT_LT(miss_px(spots[nearer], first), 0.5) << apart.x;
        EXPECT_LT(miss_px(spots[1 - nearer], first + apart), 0.5) << apart.x;
    }
}

TEST_P(Spots, TheMarkThatAThingLeavesIsNoSpot) {
    Sky camera(backend());
    camera.show([](int x, int y) { return -80 * spot_at(x, y, {30, 30}); }, 300);
    ASSERT_EQ(camera.changed(), 0U);
    EXPECT_TRUE(camera.show([](int /*x*/, int /*y*/) { return 0; }).empty());
    EXPECT_GT(camera.changed(), 0U);
    const auto spots = camera.show([](int x, int y) { return -80 * spot_at(x, y, {50, 30}); });
    ASSERT_EQ(spots.size(), 1U);
    EXPECT_LT(miss_px(spots[0], {50, 30}), 0.1);
}

TEST_P(Spots, AWideThingIsOneSpotWithItsShadeAndShape) {
    const glm::dvec2 centre(47.3, 30.6);
    for (const int bits : {8, 16}) {
        for (const glm::dvec2 radii : {glm::dvec2(7, 3), glm::dvec2(6, 6), glm::dvec2(5, 12), glm::dvec2(16, 9)}) {
            SCOPED_TRACE(testing::Message() << bits << " bits, " << radii.x << " x " << radii.y);
            const auto spots =
                Sky(backend(), picture, bits).show([&](int x, int y) { return -60 * ellipse_at(x, y, centre, radii); });
            ASSERT_EQ(spots.size(), 1U);
            EXPECT_FALSE(spots[0].is_part);
            EXPECT_LT(miss_px(spots[0], centre), 0.1);
            EXPECT_NEAR(spots[0].shade / (-60 * std::numbers::pi * radii.x * radii.y), 1, 0.05);
            EXPECT_NEAR(2 * std::sqrt(spots[0].shape.x), radii.x, 0.05 * radii.x);
            EXPECT_NEAR(2 * std::sqrt(spots[0].shape.z), radii.y, 0.05 * radii.y);
            EXPECT_NEAR(spots[0].shape.y, 0, 0.2);
        }
    }
}

TEST_P(Spots, AHugeThingIsOneSpotAndPartsAndAPointBesideItIsItsOwn) {
    const glm::dvec2 centre(120.4, 90.2);
    const glm::dvec2 point(280.3, 30.5);
    const auto spots = Sky(backend(), {320, 180}).show([&](int x, int y) {
        return -60 * (ellipse_at(x, y, centre, {70, 25}) + spot_at(x, y, point));
    });
    std::vector<Observation> wholes;
    std::ranges::remove_copy_if(spots, std::back_inserter(wholes), &Observation::is_part);
    ASSERT_EQ(wholes.size(), 2U);
    std::ranges::sort(wholes, {}, &Observation::radius_px);
    EXPECT_LT(miss_px(wholes[0], point), 0.1);
    EXPECT_LT(miss_px(wholes[1], centre), 1);
    EXPECT_NEAR(wholes[1].radius_px, std::hypot(70, 25) / 2, 2);
    EXPECT_GT(spots.size(), 2U);
}

TEST_P(Spots, PixelsInTheCornersAreFoundWhateverThePicturesSize) {
    for (const glm::ivec2 size : {picture, glm::ivec2(97, 65), glm::ivec2(50, 35), glm::ivec2(131, 18)}) {
        Image image(size);
        const std::array corners{glm::ivec2(0), glm::ivec2(size.x - 1, 0), glm::ivec2(0, size.y - 1), size - 1};
        for (const glm::ivec2 corner : corners) image.at(corner.x, corner.y) = 90;
        const std::vector<Observation> spots = spots_in(backend(), image);
        ASSERT_EQ(spots.size(), corners.size()) << size.x;
        for (std::size_t index = 0; index < corners.size(); ++index) {
            EXPECT_EQ(spots[index].pixel, glm::vec2(corners[index])) << size.x;
            EXPECT_EQ(spots[index].contrast, 90) << size.x;
        }
    }
}

TEST_P(Spots, APointNearAnEdgeIsPlacedAsWellAsAnyOther) {
    const glm::ivec2 size(97, 63);
    Sky camera(backend(), size);
    for (const glm::dvec2 drawn : {glm::dvec2(3.3, 30.4), {92.8, 20.7}, {40.5, 3.2}, {60.1, 58.6}, {92.6, 58.7}}) {
        const auto spots = camera.show([&](int x, int y) { return -80 * spot_at(x, y, drawn); });
        ASSERT_EQ(spots.size(), 1U) << drawn.x;
        EXPECT_LT(miss_px(spots[0], drawn), 0.1) << drawn.x;
    }
}

TEST_P(Spots, APictureWithTooManyGivesNoneAndItsCountAndLeavesOthersAlone) {
    const glm::ivec2 size(1032, 1024);
    const auto dotted = [&](int count) {
        Image image(size);
        for (int index = 0; index < count; ++index) image.at(index % 129 * 8, index / 129 * 8) = 90;
        return image;
    };
    Processor processor = make_processor(backend(), ring_of_cameras(3, 60, size), plain_settings({8, 8, 8}));
    load_images(processor, std::array{dotted(max_blobs + 1), dotted(max_blobs), dotted(1)});
    processor.find_motion(Pass::commit);
    processor.find_spots();
    EXPECT_TRUE(processor.exposures()[0].spots.empty());
    EXPECT_EQ(processor.blindness(0), Blindness::clutter);
    EXPECT_EQ(std::ssize(processor.exposures()[1].spots), max_blobs);
    EXPECT_EQ(processor.blindness(1), Blindness::none);
    EXPECT_EQ(processor.exposures()[2].spots.size(), 1U);
    processor.compute(Pass::commit, 0.1);
    EXPECT_EQ(processor.dropped().spots, max_blobs + 1U);
}

VS_ON_EACH_BACKEND(Spots);

TEST(CudaAgainstCpu, SpotsAgree) {
    const auto cuda = backend_named("cuda");
    if (!cuda) return;
    const auto cpu = cpu::make_backend();
    Random random(3);
    for (int trial = 0; trial < 12; ++trial) {
        SCOPED_TRACE(trial);
        const glm::ivec2 size{200 + random.below(300), 100 + random.below(200)};
        Image drawn(size);
        for (int thing = 0; thing < 40; ++thing) {
            const glm::dvec2 centre{random.between(0, size.x), random.between(0, size.y)};
            const double widest = thing < trial % 3 ? 90 : thing < 8 ? 12 : 2;
            const glm::dvec2 radii{random.between(1, widest), random.between(1, widest)};
            const double levels = random.between(-90, 90);
            for_each_pixel(size, [&](int x, int y) {
                int& value = drawn.at(x, y);
                value = static_cast<int>(std::lerp(value, levels, ellipse_at(x, y, centre, radii)));
            });
        }
        const auto spots_on = [&](Backend& backend) {
            return Sky(backend, size, trial % 2 == 0 ? 8 : 16).show([&](int x, int y) { return drawn.at(x, y); });
        };
        const std::vector<Observation> expected = spots_on(*cpu);
        const std::vector<Observation> spots = spots_on(*cuda);
        ASSERT_GT(expected.size(), 10U);
        ASSERT_EQ(spots.size(), expected.size());
        for (std::size_t index = 0; index < spots.size(); ++index) {
            const Observation& other = expected[index];
            EXPECT_LT(miss_px(spots[index], other.pixel), 1e-3);
            EXPECT_EQ(spots[index].contrast, other.contrast);
            EXPECT_EQ(spots[index].is_part, other.is_part);
            EXPECT_NEAR(spots[index].shade, other.shade, 1e-4 * std::abs(other.shade));
            EXPECT_LE(glm::distance(spots[index].shape, other.shape), 1e-3 * (1 + glm::length(other.shape)));
        }
    }
}

}  // namespace
}  // namespace vs::test
