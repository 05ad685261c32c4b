// Each stage, with targets behind a fisheye. The expected pixels come from the angle to the axis, in doubles, with none
// of the program's lens code.
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/stages/depth.hpp"
#include "core/terrain/terrain.hpp"
#include "tests/stages/projection.hpp"

namespace vs::test {
namespace {

using namespace projection;

struct Equidistant {
    Pose pose;
    glm::ivec2 size;
    double fov_deg = 220;

    [[nodiscard]] Camera camera() const {
        return {pose, make_lens({.fov_deg = fov_deg, .kind = LensKind::fisheye}, size)};
    }
    [[nodiscard]] double angle_to(glm::dvec3 world) const {
        return std::acos(glm::dot(glm::normalize(world - pose.position), pose.axis(2)));
    }
    [[nodiscard]] glm::dvec2 pixel(glm::dvec3 world) const {
        const glm::dvec2 aside = glm::normalize(glm::dvec2(pose.to_camera(world)));
        return 0.5 * glm::dvec2(size - 1) + aside * (angle_to(world) / glm::radians(fov_deg) * size.x);
    }
};

/// Whether there is motion under a unit voxel, in whole tiles. Nothing if the camera does not see its centre.
std::optional<bool> vote_on(const Equidistant& lens, const Image& image, glm::dvec3 centre) {
    const double angle = lens.angle_to(centre);
    const glm::dvec2 pixel = lens.pixel(centre) + 0.5;
    if (glm::distance(centre, lens.pose.position) * std::sin(angle) / angle <= 0.5 ||
        angle > glm::radians(std::min(lens.fov_deg / 2, 179.0)) || pixel.x < 0 || pixel.y < 0 ||
        pixel.x >= lens.size.x || pixel.y >= lens.size.y) {
        return std::nullopt;
    }
    glm::dvec2 reach(0);
    for (int axis = 0; axis < 3; ++axis) {
        const glm::dvec3 step = glm::dmat3(1e-5)[axis];
        reach += glm::abs(lens.pixel(centre + step) - lens.pixel(centre - step)) / 4e-5;
    }
    const glm::ivec2 low = glm::ivec2(glm::max(pixel - reach, 0.0)) / 4 * 4;
    const glm::ivec2 high = glm::min(glm::ivec2(pixel + reach) / 4 * 4 + 4, lens.size);
    bool moves = false;
    for_each_pixel(high - low, [&](int x, int y) { moves = moves || image.at(low.x + x, low.y + y) != 0; });
    return moves;
}

using Fisheye = OnEachBackend;

TEST_P(Fisheye, ConsensusLightsTheVoxelsOnWhichEnoughAgree) {
    Random random(1);
    const Settings settings = plain_settings({45, 38, 29});
    std::size_t lit_behind = 0;
    std::size_t lit = 0;
    std::size_t unlike = 0;
    for (const double fov_deg : {190.0, 220.0, 280.0, 360.0}) {
        std::vector<Equidistant> lenses;
        std::vector<Camera> cameras;
        for (const double spread : {10.0, 25.0, 40.0, 60.0}) {
            lenses.push_back({{random.in_cube(spread), rotation_towards(random.in_cube(1))}, picture, fov_deg});
            cameras.push_back(lenses.back().camera());
        }
        Processor processor = make_processor(backend(), cameras, settings);
        const std::vector<Image> images = speckled_images(4, 250, random);
        const Dense found = project_images(backend(), processor, images);
        for_each_voxel(found.size, [&](glm::ivec3 voxel) {
            const glm::dvec3 centre = settings.grid.to_world(glm::dvec3(voxel) + 0.5);
            int seeing = 0;
            int agreeing = 0;
            bool is_behind = false;
            for (std::size_t camera = 0; camera < lenses.size(); ++camera) {
                const std::optional<bool> vote = vote_on(lenses[camera], images[camera], centre);
                seeing += vote ? 1 : 0;
                agreeing += vote == true ? 1 : 0;
                is_behind = is_behind || (vote == true && lenses[camera].angle_to(centre) > glm::radians(95.0));
            }
            const bool lights = agreeing >= std::clamp(seeing, 2, settings.projection.cameras_for_voxel());
            lit += lights ? 1 : 0;
            lit_behind += lights && is_behind ? 1 : 0;
            unlike += lights != (found.at(voxel) > 0) ? 1 : 0;
        });
    }
    ASSERT_GT(lit_behind, 3000U);
    // With other rounding, the edge of a footprint now and then falls into the next tile.
    EXPECT_LE(unlike, lit / 1000);
}

TEST_P(Fisheye, ARayLeavesTowardsWhatItsPixelShows) {
    const Equidistant lens{{{0.2, 0.3, 9.4}, rotation_of({20, 90, 0})}, {801, 801}};
    Settings settings = plain_settings({61, 61, 21});
    settings.projection.mode = ProjectionMode::rays;
    Processor processor = make_processor(backend(), std::array{lens.camera()}, settings);
    for (const glm::dvec3 target : {glm::dvec3(28, 0, 4), glm::dvec3(-20, 20, 1), glm::dvec3(3, -25, 9)}) {
        ASSERT_GT(lens.angle_to(target), glm::radians(90.0));
        Image image(lens.size);
        const glm::ivec2 pixel = lens.pixel(target) + 0.5;
        image.at(pixel.x, pixel.y) = 100;
        const Dense volume = project_images(backend(), processor, std::array{image});
        EXPECT_EQ(volume.at(settings.grid.to_grid(target)), 100);
        EXPECT_LT(count_lit(volume), 90U);
    }
}

TEST_P(Fisheye, DetectsPointsBehindEveryCamera) {
    constexpr glm::ivec2 size(900, 900);
    const std::array points{glm::dvec3(0.3, 0.1, -0.2), glm::dvec3(-7.4, 5.7, 2.1), glm::dvec3(6.9, -8.2, -1.6)};
    std::vector<Camera> cameras;
    std::vector<Image> images;
    for (const glm::dvec3 position : {glm::dvec3(45, 0, 9), glm::dvec3(-20, 40, 8), glm::dvec3(-25, -38, 10)}) {
        const Equidistant lens{{position, rotation_of({position.x, 90, 0})}, size};
        cameras.push_back(lens.camera());
        Image& image = images.emplace_back(size, 40);
        for (const glm::dvec3& point : points) {
            ASSERT_GT(lens.angle_to(point), glm::radians(95.0));
            const glm::dvec2 pixel = lens.pixel(point);
            for_each_pixel(size, [&](int x, int y) { image.at(x, y) += static_cast<int>(200 * spot_at(x, y, pixel)); });
        }
    }
    const Settings settings{.grid = {.size = {30, 30, 12}}, .motion = {.model = MotionModel::none, .threshold = 50}};
    Processor processor = make_processor(backend(), cameras, settings);
    load_images(processor, images);
    processor.compute(Pass::commit, 0);
    ASSERT_EQ(processor.detections().size(), points.size());
    for (const Detection& found : processor.detections()) {
        EXPECT_EQ(found.cameras, CameraSet(0b111));
        EXPECT_TRUE(
            std::ranges::any_of(points, [&](glm::dvec3 at) { return glm::distance(at, found.position) < 0.05; }));
    }
}

TEST_P(Fisheye, ADepthIsAlongTheAxisSoItGivesPointsOnlyAhead) {
    const Equidistant lens{{}, {64, 48}};
    const auto count = static_cast<std::size_t>(lens.size.x) * lens.size.y;
    Buffer metres;
    send_to<float>(backend(), std::vector(count, 3.0F), metres);
    const Buffer store = backend().allocate(count * sizeof(DepthPoint));
    SurveyJob job{.lens = lens.camera().lens, .points = store.as<DepthPoint>()};
    job.frame.depth.size = lens.size;
    job.frame.metres = metres.as<float>();
    backend().depth().survey(job);
    std::vector<DepthPoint> points(count);
    backend().download(store.memory.get(), std::as_writable_bytes(std::span(points)));
    for_each_pixel(lens.size, [&](int x, int y) {
        const DepthPoint point = row_of(points.data(), lens.size.x, y)[x];
        const double angle_deg = std::hypot(x - 31.5, y - 23.5) * lens.fov_deg / lens.size.x;
        if (std::abs(angle_deg - 89) < 0.1) return;
        ASSERT_EQ(std::isnan(point.x), angle_deg > 89) << x << ", " << y;
        if (angle_deg > 89) return;
        EXPECT_EQ(point.z, 3);
        EXPECT_LT(glm::distance(lens.pixel({point.x, point.y, point.z}), glm::dvec2(x, y)), 1e-3);
    });
}

TEST_P(Fisheye, TheGroundHidesWhatIsUnderItAndNoneOfTheSky) {
    Terrain terrain{{0, 0, 0}, {41, 41}};
    for_each_pixel(terrain.size, [&](int x, int y) { terrain.points.emplace_back(30 * (x - 20), 30 * (20 - y), 0); });
    for (const Aim aim : {Aim{0, 90, 0}, Aim{30, 20, 10}}) {
        const Equidistant lens{{{3, 4, 4}, rotation_of(aim)}, {400, 400}, 260};
        const GroundSight sight(backend(), terrain, lens.camera());
        Random random(2);
        int behind = 0;
        for (int trial = 0; trial < 2000; ++trial) {
            const glm::dvec3 point = random.in_cube(30);
            const double angle = lens.angle_to(point);
            if (angle > glm::radians(128.0) || std::abs(point.z) < 1.5) continue;
            ASSERT_EQ(sight.hides(point, 0.2), point.z < 0) << point.x << ", " << point.y << ", " << point.z;
            behind += point.z < 0 && angle > glm::radians(95.0) ? 1 : 0;
        }
        EXPECT_GT(behind, 100);
    }
}

VS_ON_EACH_BACKEND(Fisheye);

}  // namespace
}  // namespace vs::test
