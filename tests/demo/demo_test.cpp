#include "demo/demo.hpp"

#include <algorithm>

#include <gtest/gtest.h>
#include <glm/geometric.hpp>

#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "cpu/backend.hpp"
#include "demo/picture.hpp"
#include "demo/site.hpp"
#include "engine/stages/processor.hpp"

namespace vs::demo {
namespace {

std::span<const std::uint8_t> luma_of(const FramePtr& frame) {
    return {frame->planes.luma, static_cast<std::size_t>(frame->planes.luma_pitch) * frame->planes.size.y};
}

double mean_squared_difference(const FramePtr& first, const FramePtr& second) {
    const auto a = luma_of(first);
    const auto b = luma_of(second);
    double sum = 0;
    for (std::size_t index = 0; index < a.size(); ++index) sum += (a[index] - b[index]) * (a[index] - b[index]);
    return sum / static_cast<double>(a.size());
}

TEST(Demo, FliersStayInTheVolumeAndInViewOfThreeCameras) {
    std::vector<Camera> cameras;
    for (const Station& station : stations()) cameras.push_back(station.camera());
    for (int flier = 0; flier < flier_count; ++flier) {
        for (int frame = 0; frame < frame_count; ++frame) {
            const glm::dvec3 at = flier_position(flier, static_cast<double>(frame) / frame_rate);
            ASSERT_TRUE(glm::all(glm::lessThan(glm::abs(at - grid.center), 0.5 * grid.extent() - 2.0))) << flier;
            ASSERT_GE(std::ranges::count_if(cameras, [&](const Camera& camera) { return camera.sees(at); }), 3);
        }
    }
}

TEST(Demo, LoopsWithoutASeam) {
    for (int flier = 0; flier < flier_count; ++flier) {
        EXPECT_LT(glm::distance(flier_figure(flier, 0).back().to, flier_figure(flier, loop_s).back().to), 1e-6);
    }
    const auto source = open_source("north");
    const FramePtr first = source->next();
    const FramePtr second = source->next();
    source->seek(loop_s);
    const FramePtr last = source->next();
    EXPECT_EQ(source->next(), nullptr);
    EXPECT_NEAR(mean_squared_difference(last, first) / mean_squared_difference(first, second), 1, 0.15);
}

TEST(Demo, SeekingGivesTheFramesThatPlayingDoes) {
    const auto played = open_source("east");
    const auto sought = open_source("east");
    for (int frame = 0; frame < frame_count; ++frame) {
        const FramePtr expected = played->next();
        sought->seek(expected->time_s);
        ASSERT_TRUE(std::ranges::equal(luma_of(sought->next()), luma_of(expected))) << frame;
    }
}

TEST(Demo, DrawsAtSubPixelPositions) {
    const Camera camera = stations()[0].camera();
    for (const double x : {20.0, 20.03, 20.06, 20.09}) {
        const glm::dvec3 at(x, 0, 30 + x);
        Figure ball{};
        ball.fill({at, at, 0.25});
        Picture picture;
        std::ranges::fill(picture.luma, 200);
        picture.draw(ball, camera);
        glm::dvec3 moments(0);
        for (int index = 0; index < std::ssize(picture.luma); ++index) {
            const glm::ivec2 pixel(index % picture_size.x, index / picture_size.x);
            if (picture.luma[index] != 200) moments += (200.0 - picture.luma[index]) * glm::dvec3(pixel, 1);
        }
        EXPECT_LT(glm::distance(glm::vec2(moments / moments.z), camera.project(at).value()), 0.05);
    }
}

TEST(Demo, DefaultSettingsFindTheFliers) {
    constexpr int settling_frames = 15;
    constexpr int scored_frames = 15;
    const auto backend = cpu::make_backend();
    Processor processor(*backend, stations().size(), {.grid = grid});
    std::vector<std::unique_ptr<Source>> sources;
    for (const Station& station : stations()) {
        processor.rig().place(sources.size(), station.camera());
        sources.push_back(open_source(station.name));
    }
    std::vector<FramePtr> frames(sources.size());
    double found = 0;
    double detected = 0;
    for (int frame = 0; frame < settling_frames + scored_frames; ++frame) {
        std::ranges::transform(sources, frames.begin(), &Source::next);
        processor.load(frames);
        processor.compute(Pass::commit, 1.0 / frame_rate);
        if (frame < settling_frames) continue;
        detected += processor.detections().size();
        for (int flier = 0; flier < flier_count; ++flier) {
            const glm::dvec3 truth = flier_position(flier, frames[0]->time_s);
            found += std::ranges::any_of(processor.detections(), [&](const Detection& detection) {
                return glm::distance(detection.position, truth) < grid.voxel;
            });
        }
    }
    EXPECT_GE(found, 0.95 * flier_count * scored_frames);
    EXPECT_GE(found, 0.95 * detected);
}

TEST(Demo, AnUnknownCameraIsAnErrorThatListsTheCameras) {
    try {
        open_source("attic");
        FAIL();
    } catch (const Error& error) {
        EXPECT_NE(std::string_view(error.what()).find("north, east"), std::string_view::npos);
    }
}

TEST(Demo, StoppedWritingLeavesNoFiles) {
    std::string folder = testing::TempDir() + "voxelscope-demo-XXXXXX";
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    const auto stop_early = [](double done) {
        if (done > 0.005) throw Error("stopped");
    };
    EXPECT_THROW(write(folder, stop_early), Error);
    EXPECT_TRUE(std::filesystem::is_empty(folder));
    std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace vs::demo
