#include <algorithm>
#include <random>

#include <glm/geometric.hpp>

#include "core/pictures/colour_map.hpp"
#include "core/stages/show.hpp"
#include "render/view/scenery.hpp"
#include "render/view/viewpoint.hpp"
#include "tests/render/painted_volume.hpp"

namespace vs::test {
namespace {

constexpr glm::ivec2 size{203, 151};
constexpr glm::ivec2 middle{101, 75};

/// The centroid of what is brighter than the background.
glm::dvec2 centroid(const Picture& picture) {
    glm::dvec3 sum(0);
    for (int y = 0; y < picture.size.y; ++y) {
        for (int x = 0; x < picture.size.x; ++x)
            sum += glm::dvec3(x, y, 1) * std::max(rgb_at(picture, {x, y}).r - 30.0, 0.0);
    }
    return glm::dvec2(sum) / sum.z;
}

class March : public PaintedVolume {
protected:
    /// Looks north, from 16 m south of a voxel.
    void face(glm::ivec3 voxel) { look(Orbit{centre_of(voxel), 16, 0, 0}.camera(size)); }

    void light_cube(glm::ivec3 centre, float value) {
        for (int index = 0; index < 27; ++index)
            light(centre + glm::ivec3(index % 3, index / 3 % 3, index / 9) - 1, value);
    }

    /// A picture of 2 x 2 m that faces south.
    void hang_picture(glm::dvec3 at) {
        const std::array lattice{at + glm::dvec3(-1, 0, 1), at + glm::dvec3(1, 0, 1), at + glm::dvec3(-1, 0, -1),
                                 at + glm::dvec3(1, 0, -1)};
        sketch.picture(0, lattice, 2);
    }

    /// Looks north from the south of the volume, with k1 = -0.2.
    [[nodiscard]] Camera barrel_camera() const {
        const Calibration lens{.intrinsics = Intrinsics{{200, 190}, {95, 80}}, .distortion = {-0.2, 0, 0, 0}};
        return {{request.grid.center - glm::dvec3(0, 12, 0), rotation_of({})}, make_lens(lens, size)};
    }
};

TEST_F(March, AVoxelLandsWhereAnOrbitProjectsIt) {
    const glm::ivec3 voxel(35, 8, 22);
    light(voxel, 100);
    const glm::dvec3 p = centre_of(voxel) - request.grid.center;
    // Looking north, looking east and looking down: right, down and ahead.
    for (const auto& [heading, tilt, seen] :
         {std::tuple{0.0, 0.0, glm::dvec3(p.x, -p.z, p.y)}, {90, 0, {-p.y, -p.z, p.x}}, {0, -90, {p.x, -p.y, -p.z}}}) {
        const Camera camera = Orbit{request.grid.center, 16, heading, tilt}.camera(size);
        look(camera);
        const glm::dvec2 expected = glm::dvec2(middle) + glm::dvec2(seen) * (camera.lens.focal.x / (16 + seen.z));
        EXPECT_LT(glm::distance(centroid(draw()), expected), 0.3) << heading << ", " << tilt;
    }
}

TEST_F(March, AVoxelLandsWhereADistortedLensProjectsIt) {
    const glm::ivec3 voxel(40, 18, 26);
    light(voxel, 100);
    const glm::dvec3 p = centre_of(voxel) - barrel_camera().pose.position;
    const glm::dvec2 n(p.x / p.y, -p.z / p.y);
    const glm::dvec2 expected = glm::dvec2(95, 80) + glm::dvec2(200, 190) * n * (1 - 0.2 * glm::dot(n, n));
    look(barrel_camera());
    EXPECT_LT(glm::distance(centroid(draw()), expected), 0.3);
    request.block_px = 3;
    EXPECT_LT(glm::distance(centroid(draw()), expected), 1);
}

TEST_F(March, APictureHidesTheVolumeBehindItAndNotThatInFront) {
    const glm::ivec3 voxel(20, 18, 14);
    light_cube(voxel, 100);
    request.view.opacity = 1;
    for (const MarchMode mode : {MarchMode::maximum, MarchMode::emission}) {
        request.view.mode = mode;
        face(voxel);
        hang_picture(centre_of(voxel) - glm::dvec3(0, 0.7, 0));
        EXPECT_EQ(rgb_at(draw(), middle), glm::ivec3(0, 0xE6, 0));
        face(voxel);
        hang_picture(centre_of(voxel) + glm::dvec3(0, 0.7, 0));
        const Picture picture = draw();
        EXPECT_GT(rgb_at(picture, middle).r, 150);
        EXPECT_EQ(rgb_at(picture, middle + 11), glm::ivec3(0, 0xE6, 0));
    }
}

TEST_F(March, APictureHidesLinesAndLabelsBehindIt) {
    const glm::dvec3 at = centre_of({20, 18, 14});
    for (const double beyond_m : {-1.0, 1.0}) {
        face({20, 18, 14});
        hang_picture(at);
        sketch.line(at + glm::dvec3(-3, beyond_m, 0), at + glm::dvec3(3, beyond_m, 0), {rgba(0xFF0000), 3});
        EXPECT_EQ(rgb_at(draw(), middle).r, beyond_m > 0 ? 0 : 255);
        EXPECT_EQ(sketch.is_covered({middle + glm::ivec2(3, 5), 16 + beyond_m}), beyond_m > 0);
        EXPECT_FALSE(sketch.is_covered({middle + 30, 16 + beyond_m}));
    }
}

TEST_F(March, MaximumShowsTheBrightestAndEmissionDimsItBehindFog) {
    light_cube({20, 30, 14}, 100);
    for (int y = 2; y < 26; y += 3) light_cube({20, y, 14}, 10);
    face({20, 18, 14});
    request.view.opacity = 1;
    EXPECT_NEAR(rgb_at(draw(), middle).r, 255 * map_colour(ColourMap::grey, 1).r, 2);
    // 10 is half way from 1 to 100 on the logarithmic scale, and 24 voxels of it let next to nothing through.
    request.view.mode = MarchMode::emission;
    EXPECT_NEAR(rgb_at(draw(), middle).r, 255 * map_colour(ColourMap::grey, 0.5F).r, 4);
}

TEST_F(March, EmissionAbsorbsByTheLengthOfThePath) {
    for (int y = 5; y < 25; ++y) light_cube({20, y, 14}, 100);
    face({20, 18, 14});
    request.view = {MarchMode::emission, ColourMap::grey, 99, 100, 0.03};
    const double through = std::pow(1 - 0.03, 21);  // between the centres of the first and last voxels
    const double background = 17;
    EXPECT_NEAR(rgb_at(draw(), middle).r, std::lerp(255 * map_colour(ColourMap::grey, 1).r, background, through), 4);
}

TEST_F(March, LookingThroughACameraDrawsOnlyOnItsPictureAndLetsItShow) {
    face({20, 18, 14});
    const Picture empty = draw();
    for (int x = 1; x < 42; ++x) light_cube({x, 18, 14}, 100);
    sketch.line(centre_of({0, 18, 20}), centre_of({42, 18, 20}), {rgba(0xFF0000), 3});
    request.backdrop = {80, 0, 40, size.y};
    const Picture picture = draw();
    for (int y = 0; y < size.y; ++y) {
        for (const int x : {60, 79, 120})
            ASSERT_LT(glm::length(glm::vec3(rgb_at(picture, {x, y}) - rgb_at(empty, {x, y}))), 2);
    }
    EXPECT_GT(rgb_at(picture, middle).r, 100);
    EXPECT_GT(rgb_at(picture, middle).g, rgb_at(picture, middle).r + 40);
}

TEST_F(March, NothingOfOneFramesOverlayIsLeftInTheNext) {
    face({20, 18, 14});
    const auto draw_line = [&](int y, std::uint32_t rgb) {
        look(Camera(sketch.viewpoint()));
        sketch.line(centre_of({0, y, 14}), centre_of({42, y, 14}), {rgba(rgb), 5});
        return draw().pixels;
    };
    const auto alone = draw_line(30, 0x00FF00);
    for (const glm::vec4 backdrop : {glm::vec4(0), glm::vec4(80, 0, 40, size.y)}) {
        request.backdrop = backdrop;
        EXPECT_FALSE(draw_line(5, 0xFF0000) == alone);
        request.backdrop = glm::vec4(0);
        EXPECT_TRUE(draw_line(30, 0x00FF00) == alone) << backdrop.z;
    }
}

TEST_F(March, InAnOrthographicViewAVoxelLandsInOnePlaceAtAnyDepth) {
    for (const int y : {0, 36}) {
        light({35, y, 22}, 100);
        const Camera camera = Orbit{request.grid.center, 16, 0, 0, true}.camera(size);
        look(camera);
        const glm::dvec3 p = centre_of({35, y, 22}) - request.grid.center;
        EXPECT_LT(glm::distance(centroid(draw()), glm::dvec2(middle) + glm::dvec2(p.x, -p.z) * (1.6 * size.y / 16)),
                  0.3);
        light({35, y, 22}, 0);
    }
}

TEST_F(March, ClippingASliceAndASurfaceChooseWhatIsDrawnAndProbed) {
    light_cube({20, 5, 14}, 10);
    light_cube({20, 30, 14}, 100);
    face({20, 18, 14});
    const auto expect = [&](int y, float value, float level) {
        const std::optional<VoxelReading> reading = probe(middle);
        ASSERT_TRUE(reading);
        EXPECT_EQ(reading->value, value);
        EXPECT_LT(glm::distance(reading->position, centre_of({20, y, 14})), 1e-9);
        if (level >= 0) {
            EXPECT_NEAR(rgb_at(draw(), middle).r, 255 * map_colour(ColourMap::grey, level).r, 2);
        }
    };
    expect(29, 100, 1);
    EXPECT_FALSE(probe(middle + 40));
    request.view.clip_high.y = 0.5;
    expect(4, 10, 0.5F);
    request.view.clip_high.y = 1;
    request.view.slice = SliceAxis::y;
    request.view.slice_at = 6.2 / 37;
    expect(6, 10, 0.5F);
    request.view.slice_at = 7.2 / 37;
    expect(7, 0, -1);
    EXPECT_LT(rgb_at(draw(), middle).r, 15);
    request.view.slice = SliceAxis::none;
    request.view.mode = MarchMode::surface;
    request.view.level = 5;
    expect(4, 10, -1);
    request.view.level = 50;
    expect(29, 100, -1);
    request.shows_volume = false;
    EXPECT_LT(rgb_at(draw(), middle).r, 25);
}

TEST_F(March, ASurfaceLiesAtItsLevelAndIsLitFromTheUpperLeft) {
    const glm::ivec3 centre(20, 18, 14);
    for (int index = 0; index < 25 * 25 * 25; ++index) {
        const glm::ivec3 offset = glm::ivec3(index % 25, index / 25 % 25, index / 625) - 12;
        light(centre + offset, std::max(120 - 10 * glm::length(glm::vec3(offset)), 0.0F));
    }
    request.view.mode = MarchMode::surface;
    request.view.level = 40;  // 8 voxels from the centre
    look(Orbit{centre_of(centre), 16, 0, 0, true}.camera(size));
    const Picture picture = draw();
    const auto is_ball = [](std::uint32_t pixel) { return (pixel & 0xFFU) > 30; };
    const double radius_px = std::sqrt(static_cast<double>(std::ranges::count_if(picture.pixels, is_ball)) / M_PI);
    EXPECT_NEAR(radius_px, 8 * 0.25 * 1.6 * size.y / 16, 0.4);
    EXPECT_GT(rgb_at(picture, middle - 15).r, 1.5 * rgb_at(picture, middle + 15).r);
}

TEST_F(March, TheCurveSetsTheOpacityAndATintTheColour) {
    light_cube({20, 18, 14}, 10);
    face({20, 18, 14});
    request.view.curve = {1, 1, 0.25, 1, 1};
    const Picture picture = draw();
    EXPECT_NEAR(rgb_at(picture, middle).r, std::lerp(17, 255 * map_colour(ColourMap::grey, 0.5F).r, 0.25), 3);
    EXPECT_LT(rgb_at(picture, middle + 30).r, 25) << "what is below the range stays clear";

    request.view.curve.fill(automatic);
    request.view.colour_by = ColourBy::camera;
    light_cube({20, 18, 14}, tinted(200, tint_of_camera(10)));
    const std::uint32_t rgb = camera_rgb(10);
    EXPECT_LT(glm::distance(glm::vec3(rgb_at(draw(), middle)), glm::vec3(rgb >> 16U, rgb >> 8U & 255U, rgb & 255U)), 2);
}

TEST_F(March, SkippingEmptySpaceLosesNoVoxel) {
    // On the corners of bricks, where filtering reaches into dark neighbours, and of the volume.
    std::mt19937 random(1);
    const auto edge = [&](int bricks) { return static_cast<int>(random() % bricks * brick_side + random() % 2 * 7); };
    for (int count = 0; count < 12; ++count) light({edge(5), edge(4), edge(3)}, 100);
    light({0, 0, 0}, 100);
    light(request.grid.size - 1, 100);

    std::vector<Camera> cameras{barrel_camera()};
    std::uniform_real_distribution<double> angle(-90, 90);
    for (const double distance_m : {0.5, 3.0, 8.0, 14.0, 20.0, 30.0, 60.0})
        cameras.push_back(Orbit{request.grid.center, distance_m, 2 * angle(random), angle(random)}.camera(size));
    const auto draw_all = [&] {
        std::vector<std::vector<std::uint32_t>> pictures;
        for (const Camera& camera : cameras) {
            look(camera);
            for (const int block_px : {1, 3}) {
                request.block_px = block_px;
                pictures.push_back(draw().pixels);
            }
        }
        return pictures;
    };
    const auto skipping = draw_all();
    mark_every_brick();
    const auto thorough = draw_all();
    for (std::size_t index = 0; index < thorough.size(); ++index)
        EXPECT_TRUE(skipping[index] == thorough[index]) << index;
    EXPECT_TRUE(thorough[8] != thorough[10]) << "the voxels are in view";
}

}  // namespace
}  // namespace vs::test
