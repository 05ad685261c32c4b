#include "core/terrain/terrain.hpp"

#include <glm/geometric.hpp>

#include "calibrate/plan/plan.hpp"
#include "core/backend/backend.hpp"
#include "core/settings.hpp"
#include "core/stages/terrain.hpp"
#include "tests/support/plain_raster.hpp"
#include "tests/support/scenes/scenes.hpp"

namespace vs::test {
namespace {

std::vector<glm::vec3> lattice(glm::ivec2 size, const std::function<glm::vec3(int x, int y)>& vertex) {
    std::vector<glm::vec3> vertices;
    for_each_voxel({size, 1}, [&](glm::ivec3 at) { vertices.push_back(vertex(at.x, at.y)); });
    return vertices;
}

/// Flat at height 0, but for a ridge 30 m high along y = 0.
Terrain ridge() {
    Terrain terrain{{0, 0, 0}, {81, 81}};
    terrain.points = lattice(terrain.size, [](int x, int y) {
        return glm::vec3(5 * (x - 40), 5 * (40 - y), std::max(30 - 5 * std::abs(y - 40), 0));
    });
    return terrain;
}

/// Unit voxels north of the ridge. The first camera is south of it, and sees only those more than about 32 m high.
class Valley {
public:
    Valley(Backend& backend, int cameras_north, ProjectionMode mode, const Calibration& lens = {.fov_deg = 30})
        : settings(settings_for(mode)),
          cameras(cameras_for(cameras_north, lens)),
          processor(make_processor(backend, cameras, settings)),
          sight(backend, ridge(), cameras[0]),
          sent_(send_to<float>(backend, sight.nearness(), store_)) {}

    void raise_ground() { evidence_.pictures[0].ground = sight.map(sent_); }
    void load(std::span<const Image> images) { load_images(processor, images, evidence_); }

    const Settings settings;
    const std::vector<Camera> cameras;
    Processor processor;
    const GroundSight sight;

private:
    static Settings settings_for(ProjectionMode mode) {
        Settings settings{.grid = {.center = middle, .size = {24, 20, 30}, .voxel = 1}, .projection = {mode}};
        if (mode != ProjectionMode::faint) settings.motion = {.model = MotionModel::none, .threshold = 60};
        return settings;
    }
    static std::vector<Camera> cameras_for(int north, const Calibration& lens) {
        std::vector<Camera> cameras{camera_at({0, -60, 28}, middle, {160, 120}, lens)};
        for (int index = 0; index < north; ++index) {
            const glm::dvec3 eye =
                middle + glm::dvec3(80 * std::cos(1.3 * index), 80 * std::abs(std::sin(1.3 * index)), 5);
            cameras.push_back(camera_at(eye, middle, {160, 120}, lens));
        }
        return cameras;
    }

    static constexpr glm::dvec3 middle{0, 60, 25};
    Buffer store_;
    const float* sent_;
    Evidence evidence_{.pictures = std::vector<Evidence::Picture>(cameras.size())};
};

class Terrains : public OnEachBackend {
protected:
    std::vector<float> rasterise(const std::vector<glm::vec3>& vertices, glm::ivec2 mesh, glm::ivec2 image) {
        Buffer store;
        const Buffer heights = backend().allocate(Raster{nullptr, image}.count() * sizeof(float));
        backend().terrain().rasterise({send_to<glm::vec3>(backend(), vertices, store), mesh},
                                      {heights.as<float>(), image});
        return bench::download(backend(), heights.as<float>(), image.x * image.y);
    }
};

TEST_P(Terrains, EqualsTheObviousRasteriserAtEveryScale) {
    constexpr glm::ivec2 mesh(70, 43);
    constexpr glm::ivec2 image(150, 97);
    Random random(1);
    for (const double cell_px : {0.4, 1.0, 2.7, 31.0}) {
        // Heights of either sign lean the surface over itself, and part of it lies outside the image.
        const std::vector<glm::vec3> vertices = lattice(mesh, [&](int x, int y) {
            const double height = 4 * std::sin(x / 3.0) + random.between(-3, 3);
            return glm::vec3(cell_px * (x + 0.2 * y + 0.3 * height) - 9, cell_px * (y - 0.1 * x + 0.4 * height) - 4,
                             random.below(25) == 0 ? NAN : height);
        });
        const std::vector<float> found = rasterise(vertices, mesh, image);
        const std::vector<double> expected = plain_raster(vertices, mesh, image);
        int covered = 0;
        for (std::size_t at = 0; at < found.size(); ++at) {
            ASSERT_EQ(std::isnan(found[at]), std::isnan(expected[at])) << cell_px << " px a cell, pixel " << at;
            if (std::isnan(found[at])) continue;
            ASSERT_NEAR(found[at], expected[at], 2e-3) << cell_px << " px a cell, pixel " << at;
            ++covered;
        }
        EXPECT_GT(covered, 100);
    }
}

TEST_P(Terrains, LeavesNoCrackWherePixelsLieOnEdges) {
    Random random(2);
    // Thirds and tenths are not floats, so these edges miss the pixels on them by rounding alone.
    for (const float step : {1.0F, 2.0F, 1 / 3.0F, 0.7F, 10 / 3.0F}) {
        const glm::ivec2 mesh(static_cast<int>(70 / step));
        const std::vector<glm::vec3> vertices = lattice(
            mesh, [&](int x, int y) { return glm::vec3(glm::vec2(x, y) * step - 10.0F, random.between(-1, 1)); });
        for (const float height : rasterise(vertices, mesh, {50, 50})) ASSERT_LE(std::abs(height), 1.0F) << step;
    }
}

TEST_P(Terrains, NoTriangleTouchesNoDataAndOneRowIsNoSurface) {
    std::vector<glm::vec3> vertices = lattice({3, 3}, [](int x, int y) { return glm::vec3(4 * x, 4 * y, -5); });
    vertices[4].z = NAN;
    const std::vector<float> found = rasterise(vertices, {3, 3}, {9, 9});
    for_each_voxel({9, 9, 1}, [&](glm::ivec3 at) {
        const float height = found[static_cast<std::size_t>(at.y) * 9 + static_cast<std::size_t>(at.x)];
        EXPECT_TRUE(std::abs(at.x - at.y) >= 4 ? height == -5 : std::isnan(height)) << at.x << ", " << at.y;
    });
    EXPECT_TRUE(std::isnan(rasterise(vertices, {9, 1}, {9, 9})[0]));
}

TEST_P(Terrains, ARidgeHidesWhatIsBelowTheLineOverIt) {
    const Terrain terrain = ridge();
    EXPECT_NEAR(terrain.height_at({3, -12.5, 99}).value_or(-1), 17.5, 1e-4);
    EXPECT_FALSE(terrain.height_at({201, 0, 0}));
    for (const Calibration& lens : {Calibration{}, Calibration{.distortion = {-0.15, 0.02, 0, 0}}}) {
        const Camera camera{{{0, -100, 10}, rotation_of({0, 5, 0})}, make_lens(lens, {1920, 1080})};
        const GroundSight sight(backend(), terrain, camera);
        EXPECT_TRUE(sight.is_for(camera));
        EXPECT_FALSE(sight.is_for({{{0, -100, 11}, camera.pose.camera_from_world}, camera.lens}));
        // The line from the eye over the crest is 50 m high at y = 100.
        EXPECT_TRUE(sight.hides({20, 100, 49}, 1));
        EXPECT_FALSE(sight.hides({20, 100, 51}, 1));
        EXPECT_FALSE(sight.hides({0, -50, 0}, 1)) << "on the ground";
        EXPECT_TRUE(sight.hides({0, -40, -2}, 1)) << "under it";
        EXPECT_FALSE(sight.hides({0, -200, -2}, 1)) << "behind the camera";

        Plan plan({camera, camera}, {}, {});
        plan.set_ground({std::make_shared<GroundSight>(sight), nullptr}, 1);
        EXPECT_EQ(plan.at({20, 100, 49}).seen_by, CameraSet(2));
        EXPECT_EQ(plan.at({20, 100, 51}).seen_by, CameraSet(3));
    }
}

TEST_P(Terrains, CoarseCellsLeaveNoGapAtACamerasFeet) {
    Terrain terrain{{0, 0, 0}, {41, 41}};
    terrain.points = lattice(terrain.size, [](int x, int y) { return glm::vec3(30 * (x - 20), 30 * (20 - y), 0); });
    for (const double heading : {0.0, 50.0, 200.0}) {
        const Camera camera{{{3, 4, 2}, rotation_of({heading, 0, 0})}, make_lens({.fov_deg = 80}, {320, 180})};
        const GroundSight sight(backend(), terrain, camera);
        EXPECT_NEAR(sight.share(), 0.5, 0.01) << heading;
        const glm::dvec3 ahead = camera.pose.position + 8.0 * camera.pose.axis(2);
        EXPECT_TRUE(sight.hides({ahead.x, ahead.y, -1}, 0.2)) << heading;
        EXPECT_FALSE(sight.hides({ahead.x, ahead.y, 0.1}, 0.2)) << heading;
    }
}

TEST_P(Terrains, TwoCamerasTrackWhatARidgeHidesFromTheThird) {
    for (const auto& [has_ground, needs_three] :
         {std::pair(false, false), {true, false}, {false, true}, {true, true}}) {
        SCOPED_TRACE(testing::Message() << "ground " << has_ground << ", three cameras " << needs_three);
        Valley valley(backend(), 2, ProjectionMode::consensus);
        Settings settings = valley.settings;
        if (needs_three) settings.projection.min_cameras = 3;
        valley.processor.configure(settings);
        if (has_ground) valley.raise_ground();
        glm::dvec3 target(-6, 58, 20);
        for (int frame = 0; frame < 30; ++frame) {
            target += glm::dvec3(0.4, 0.1, 0.05);
            std::vector<Image> images{Image({160, 120})};
            for (const std::size_t camera : {1, 2})
                images.push_back(image_of_points(valley.cameras[camera], std::array{target}));
            valley.load(images);
            valley.processor.compute(Pass::commit, 0.1);
        }
        EXPECT_EQ(count_lit(read_volume(backend(), valley.processor.volume())) > 0, has_ground);
        ASSERT_EQ(valley.processor.tracks().size(), 1U);
        const Track& track = valley.processor.tracks()[0];
        EXPECT_EQ(track.confirmed, has_ground || !needs_three);
        EXPECT_EQ(track.now.cameras, CameraSet(0b110));
        EXPECT_LT(glm::distance(track.now.state.position, target), 0.5);
    }
}

TEST_P(Terrains, RaysEndAtTheGround) {
    for (const Calibration& lens :
         {Calibration{.fov_deg = 30}, Calibration{.fov_deg = 30, .distortion = {-0.15, 0.02, 0, 0}}}) {
        Valley valley(backend(), 0, ProjectionMode::rays, lens);
        const auto project = [&] {
            valley.load(std::array{Image({160, 120}, 100)});
            valley.processor.compute(Pass::commit, 1);
            return read_volume(backend(), valley.processor.volume());
        };
        Dense open = project();
        valley.raise_ground();
        Dense found = project();
        for_each_voxel(found.size, [&](glm::ivec3 voxel) {
            const glm::dvec3 at = valley.settings.grid.to_world(glm::dvec3(voxel) + 0.5);
            const double above_crest = at.z - (30 + 2 * at.y / 60);
            ASSERT_GT(open.at(voxel), 0);
            if (std::abs(above_crest) <= 1) return;
            ASSERT_NEAR(found.at(voxel), above_crest > 0 ? open.at(voxel) : 0, 1e-3 * open.at(voxel));
        });
    }
}

TEST_P(Terrains, FaintEvidenceIsNotDilutedByACameraBehindARidge) {
    const glm::dvec3 target(0.5, 60.5, 20.5);
    const auto sigmas = [&](bool has_ground, int coarser) {
        Valley valley(backend(), 3, ProjectionMode::faint);
        Settings settings = valley.settings;
        settings.grid.size /= coarser;
        settings.grid.voxel *= coarser;
        valley.processor.configure(settings);
        if (has_ground) valley.raise_ground();
        Random random(4);
        for (int frame = 0; frame <= 30; ++frame) {
            std::vector<Image> images;
            for (const Camera& camera : valley.cameras) {
                const glm::dvec2 pixel = camera.project(target).value();
                const double levels = frame == 30 && !images.empty() ? 12 : 0;
                images.push_back(noisy_image({160, 120}, 3, random,
                                             [&](int x, int y) { return 120 + levels * spot_at(x, y, pixel); }));
            }
            valley.load(images);
            valley.processor.find_motion(Pass::commit);
        }
        valley.processor.project();
        const float value = read_volume(backend(), valley.processor.volume()).at(settings.grid.to_grid(target));
        return faint_sigmas(value, 0);
    };
    // The coarser voxels are searched along rays.
    for (const int coarser : {1, 8}) EXPECT_GT(sigmas(true, coarser), sigmas(false, coarser) + 0.3) << coarser;
}

VS_ON_EACH_BACKEND(Terrains);

}  // namespace
}  // namespace vs::test
