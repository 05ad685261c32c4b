#include "render/view/trails.hpp"

#include <gtest/gtest.h>

#include "render/view/viewpoint.hpp"

namespace vs::test {
namespace {

TEST(Trails, ALongOneIsThinnedButEndsOnItsTargetAndFadesWithAge) {
    std::vector<TrackPoint> points;
    for (int step = 0; step <= 1000; ++step) points.push_back({step / 500.0, 1, {step / 1000.0 - 1, 0, 0}});
    // In the smaller view its 24 pieces would be about a pixel long, and three of them make one.
    for (const auto& [middle_px, pieces] : {std::pair(1000, 24U), {100, 8U}}) {
        Sketch sketch;
        sketch.start(Orbit{.distance_m = 10}.camera(glm::ivec2(2 * middle_px + 1)), 0.1, 1);
        sketch_trail(sketch, points, 2, 2, {rgba(0xFFFFFF), 1}, 24);

        const std::span<const Sketch::Vertex> vertices = sketch.stroke_vertices();
        ASSERT_EQ(vertices.size(), 6 * pieces);
        EXPECT_EQ(vertices.front().colour, rgba(0xFFFFFF, 0));
        EXPECT_EQ(vertices.back().colour, rgba(0xFFFFFF));
        const glm::vec3 end = 0.5F * (vertices.back().place + vertices[vertices.size() - 3].place);
        EXPECT_NEAR(end.x, middle_px, 1e-3);
        EXPECT_NEAR(end.y, middle_px, 1e-3);
    }
}

}  // namespace
}  // namespace vs::test
