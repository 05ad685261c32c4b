#include <algorithm>
#include <numbers>

#include <glm/geometric.hpp>

#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "core/stages/filter.hpp"
#include "core/stages/paint.hpp"
#include "cpu/backend.hpp"
#include "tests/support/counting/allocations.hpp"
#include "tests/support/scenes/scenes.hpp"

namespace vs::test {
namespace {

constexpr glm::ivec2 picture(480, 360);

Settings spot_settings(glm::ivec3 size = {45, 40, 30}) {
    return {.grid = {.size = size}, .motion = {.model = MotionModel::none, .threshold = 50}};
}

/// Each point has a detection within `tolerance`, and there is no other.
void expect_detections(const Processor& processor, std::span<const glm::dvec3> points, double tolerance) {
    EXPECT_EQ(processor.detections().size(), points.size());
    for (const glm::dvec3& point : points) {
        double nearest = 1e9;
        for (const Detection& found : processor.detections()) {
            nearest = std::min(nearest, glm::distance(found.position, point));
        }
        EXPECT_LT(nearest, tolerance) << "from " << point.x << ", " << point.y << ", " << point.z;
    }
}

std::array<glm::dvec3, 1> flier_at(int frame) {
    return {glm::dvec3(-12 + 2.1 * frame, 3.3, 0.4 * frame)};
}

using Processing = OnEachBackend;

TEST_P(Processing, DetectsPointsFarMoreExactlyThanAVoxel) {
    std::vector<Camera> cameras = ring_of_cameras(4, 60, picture);
    cameras[1].lens = make_lens({.distortion = {-0.2, 0.05, 0.002, -0.001}}, picture);
    cameras[2].lens = make_lens({.fov_deg = 80, .kind = LensKind::fisheye}, picture);
    const std::vector<glm::dvec3> points{{0.3, 0.1, -0.2}, {-12.4, 7.7, 5.1}, {9.9, -13.2, -8.6}, {15, 15, 11}};
    for (const double blur : {0.0, 1.0}) {
        Settings settings = spot_settings();
        settings.blur = blur;
        Processor processor = make_processor(backend(), cameras, settings);
        load_points(processor, cameras, points);
        processor.compute(Pass::commit, 0);
        expect_detections(processor, points, 0.03);
        for (const Detection& found : processor.detections()) EXPECT_EQ(found.cameras, CameraSet(0b1111));
    }
}

TEST_P(Processing, DetectsAndTracksWhatOnlyTheLastOfManyCamerasSee) {
    constexpr glm::ivec2 small(160, 120);
    for (const int count : {few_cameras + 3, max_cameras}) {
        // All but three look away.
        std::vector<Camera> cameras = ring_of_cameras(count - 3, 60, small);
        for (Camera& camera : cameras) camera = camera_at(camera.pose.position, 2.0 * camera.pose.position, small);
        std::ranges::copy(ring_of_cameras(3, 60, small), std::back_inserter(cameras));
        const CameraSet last_three = CameraSet::below(count) & ~CameraSet::below(count - 3);
        Processor processor = make_processor(backend(), cameras, spot_settings());
        for (int frame = 0; frame < 12; ++frame) {
            std::vector<Image> images(cameras.size(), Image(small));
            for (const std::size_t camera : last_three)
                images[camera] = image_of_points(cameras[camera], flier_at(frame));
            load_images(processor, images);
            processor.compute(Pass::commit, 0.1);
            ASSERT_EQ(processor.detections().size(), 1U);
            expect_detections(processor, flier_at(frame), 0.2);
            EXPECT_EQ(processor.detections()[0].cameras, last_three);
        }
        EXPECT_GT(processor.changed_pixels()[cameras.size() - 1], 0U);
        ASSERT_EQ(processor.tracks().size(), 1U);
        EXPECT_EQ(processor.tracks()[0].now.cameras, last_three);
    }
}

TEST_P(Processing, LeavesNoGhostWhereRaysOfDifferentTargetsCross) {
    const std::vector<Camera> cameras = ring_of_cameras(4, 60, picture);
    const glm::dvec3 crossing(0.5, 0.5, 0.5);
    std::vector<glm::dvec3> points;
    for (std::size_t camera = 0; camera < 3; ++camera) {
        points.push_back(crossing +
                         (0.15 + 0.04 * static_cast<double>(camera)) * (cameras[camera].pose.position - crossing));
    }
    const Settings settings = spot_settings();
    Processor processor = make_processor(backend(), cameras, settings);
    load_points(processor, cameras, points);
    processor.compute(Pass::commit, 0);
    ASSERT_GT(read_volume(backend(), processor.volume()).at(settings.grid.to_grid(crossing)), 0);
    expect_detections(processor, points, 0.05);
}

TEST_P(Processing, CarriesOnWithoutACameraThatHasNoFrame) {
    const std::vector<Camera> cameras = ring_of_cameras(3, 60, picture);
    Processor processor = make_processor(backend(), cameras, spot_settings());
    load_points(processor, cameras, flier_at(0));
    processor.compute(Pass::commit, 0);
    processor.load(std::array{FramePtr(), frame_of(image_of_points(cameras[1], flier_at(1))),
                              frame_of(image_of_points(cameras[2], flier_at(1)))});
    processor.compute(Pass::commit, 0);
    expect_detections(processor, flier_at(1), 0.05);
    EXPECT_EQ(processor.detections()[0].cameras, CameraSet(0b110));
    EXPECT_EQ(processor.changed_pixels()[0], 0U);

    processor.load(std::array<FramePtr, 3>());
    processor.compute(Pass::commit, 0);
    EXPECT_EQ(count_lit(read_volume(backend(), processor.volume())), 0U);
}

TEST_P(Processing, ATrailHalvesInEachHalfLifeAndIsNotDetected) {
    const std::vector<Camera> cameras = ring_of_cameras(3, 60, picture);
    Settings settings = spot_settings();
    settings.decay_s = 0.5;
    Processor processor = make_processor(backend(), cameras, settings);
    const glm::ivec3 voxel = settings.grid.to_grid(flier_at(0)[0]);
    load_points(processor, cameras, flier_at(0));
    processor.compute(Pass::commit, 0);
    const float fresh = read_volume(backend(), processor.volume()).at(voxel);
    ASSERT_GT(fresh, 0);

    load_points(processor, cameras, flier_at(8));
    processor.compute(Pass::commit, 1);
    EXPECT_FLOAT_EQ(read_volume(backend(), processor.volume()).at(voxel), fresh / 4);
    expect_detections(processor, flier_at(8), 0.05);

    processor.forget();
    load_points(processor, cameras, flier_at(8));
    processor.compute(Pass::commit, 0);
    EXPECT_EQ(read_volume(backend(), processor.volume()).at(voxel), 0);
}

TEST_P(Processing, APreviewLeavesNoMarkOnWhatIsCommitted) {
    const std::vector<Camera> cameras = ring_of_cameras(3, 60, picture);
    const Settings settings{.grid = {.size = {45, 40, 30}}, .decay_s = 0.3, .blur = 0.7};
    Settings other = settings;
    other.motion.sigmas = 1;
    other.projection.min_cameras = 2;
    other.blur = 0;
    Processor direct = make_processor(backend(), cameras, settings);
    Processor previewed = make_processor(backend(), cameras, settings);
    for (int frame = 0; frame < 6; ++frame) {
        load_points(direct, cameras, flier_at(frame));
        direct.compute(Pass::commit, 0.1);
        const Dense expected = read_volume(backend(), direct.volume());
        ASSERT_EQ(count_lit(expected) > 0, frame > 0);

        load_points(previewed, cameras, flier_at(frame));
        previewed.configure(other);
        previewed.compute(Pass::preview, 0.1);
        previewed.configure(settings);
        for (const Pass pass : {Pass::preview, Pass::commit}) {
            previewed.compute(pass, 0.1);
            ASSERT_TRUE(read_volume(backend(), previewed.volume()).values == expected.values) << "frame " << frame;
            ASSERT_EQ(previewed.changed_pixels(), direct.changed_pixels());
        }
    }
}

TEST_P(Processing, FindsAPointInTheFarCornerOfAGridBeyond500Cubed) {
    const std::vector<Camera> cameras = ring_of_cameras(3, 1000, {960, 720});
    Processor processor = make_processor(backend(), cameras, spot_settings({520, 510, 505}));
    const std::array points{glm::dvec3(258.2, 253.4, 250.7), glm::dvec3(-200, 31, -240)};
    load_points(processor, cameras, points);
    processor.compute(Pass::commit, 0);
    expect_detections(processor, points, 0.3);
}

TEST_P(Processing, RefusesAVolumeTooLargeForMemoryAndKeepsTheOldOne) {
    const std::vector<Camera> cameras = ring_of_cameras(3, 60, picture);
    Budgeted budgeted(backend());
    Processor processor = make_processor(budgeted, cameras, spot_settings());
    const auto refusal = [&]() -> std::string {
        try {
            processor.configure(spot_settings({1000, 1000, 1000}));
        } catch (const Error& error) {
            return error.what();
        }
        return "";
    };
    EXPECT_NE(refusal().find("1000 x 1000 x 1000 voxels needs 4.0 GB"), std::string::npos);
    budgeted.claimed_free *= 1000;  // as if another program took the memory at the last moment
    EXPECT_NE(refusal().find("out of memory"), std::string::npos);

    EXPECT_TRUE(processor.settings() == spot_settings());
    load_points(processor, cameras, flier_at(0));
    processor.compute(Pass::commit, 0);
    expect_detections(processor, flier_at(0), 0.05);
}

TEST_P(Processing, AllocatesNothingForAFrameOnceItsHistoryIsFull) {
    const std::vector<Camera> cameras = ring_of_cameras(3, 60, picture);
    std::vector<std::vector<FramePtr>> moments(30);
    for (int frame = 0; auto& moment : moments) {
        const double angle = 2 * std::numbers::pi * frame++ / static_cast<double>(moments.size());
        const std::array flier{glm::dvec3(6 * std::cos(angle), 6 * std::sin(angle), 1)};
        for (const Camera& camera : cameras) moment.push_back(frame_of(image_of_points(camera, flier)));
    }
    for (const ProjectionMode mode : {ProjectionMode::consensus, ProjectionMode::rays}) {
        const Settings settings{.grid = {.size = {45, 40, 30}}, .decay_s = 1, .blur = 1, .projection = {mode}};
        Budgeted budgeted(backend());
        const std::size_t news_at_start = count_of_news();
        Processor processor = make_processor(budgeted, cameras, settings);
        ASSERT_GT(count_of_news(), news_at_start);
        const HostImages images(settings.grid.size, cameras.size(), picture / 2);
        const auto surfaces = backend().paint().attach(images.set);
        const auto play = [&] {
            for (const std::vector<FramePtr>& moment : moments) {
                processor.load(moment);
                processor.compute(Pass::commit, 0.09);
                processor.take_settled();
                processor.paint(*surfaces, {});
                processor.changed_pixels();
                backend().filter().histogram(processor.volume());
            }
        };
        for (int round = 0; round < 5; ++round) play();  // until rows have become final several times
        const std::size_t news = count_of_news();
        budgeted.allocations = 0;
        play();
        EXPECT_EQ(count_of_news(), news);
        EXPECT_EQ(budgeted.allocations, 0);
        EXPECT_FALSE(processor.detections().empty());
        EXPECT_FALSE(processor.tracks().empty());
    }
}

TEST_P(Processing, FaintModeGivesSpotsTooByWhichTheRigIsExamined) {
    const std::vector<Camera> cameras = ring_of_cameras(3, 60, picture);
    Processor processor =
        make_processor(backend(), cameras, {.grid = {.size = {8, 8, 8}}, .projection = {ProjectionMode::faint}});
    for (int frame = 0; frame < 4; ++frame) {
        load_points(processor, cameras, flier_at(frame));
        processor.compute(Pass::commit, 0.1);
    }
    EXPECT_EQ(processor.fresh() & CameraSet(0b111), CameraSet(0b111));
    std::vector<Observation> observations;
    processor.list_observations(observations);
    EXPECT_EQ(observations.size(), 3U);
}

TEST_P(Processing, AStageThatHasNotRunCanBeTimed) {
    EXPECT_NO_THROW(backend().elapsed_ms(Stage::paint, Stage::paint));
}

VS_ON_EACH_BACKEND(Processing);

TEST(CudaAgainstCpu, DetectionsAgree) {
    const auto cuda = backend_named("cuda");
    if (!cuda) return;
    const auto cpu = cpu::make_backend();
    const std::vector<Camera> cameras = ring_of_cameras(5, 60, picture);
    Random random(1);
    std::vector<glm::dvec3> points(25);
    for (glm::dvec3& point : points) point = random.in_cube(14);
    Processor on_cuda = make_processor(*cuda, cameras, spot_settings());
    Processor on_cpu = make_processor(*cpu, cameras, spot_settings());
    for (Processor* processor : {&on_cuda, &on_cpu}) {
        load_points(*processor, cameras, points);
        processor->compute(Pass::commit, 0);
    }
    std::vector<glm::dvec3> expected;
    for (const Detection& found : on_cpu.detections()) expected.push_back(found.position);
    ASSERT_GE(expected.size(), 23U);
    expect_detections(on_cuda, expected, 1e-3);
}

}  // namespace
}  // namespace vs::test
