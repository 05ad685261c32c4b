#include "core/stages/rays.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

#include "tests/support/property.hpp"

namespace vs::test {
namespace {

struct Step {
    glm::ivec3 voxel;
    float distance;
};

std::vector<Step> walk(glm::vec3 origin, glm::vec3 direction, glm::ivec3 size) {
    std::vector<Step> steps;
    walk_ray(origin, direction, size, [&](glm::ivec3 voxel, float distance) { steps.push_back({voxel, distance}); });
    return steps;
}

/// Where a ray enters (x) and leaves (y) a box. It misses unless x < y.
glm::dvec2 span_in_box(glm::dvec3 origin, glm::dvec3 direction, glm::dvec3 low, glm::dvec3 high) {
    glm::dvec2 span(0, 1e30);
    for (int axis = 0; axis < 3; ++axis) {
        const double first = (low[axis] - origin[axis]) / direction[axis];
        const double second = (high[axis] - origin[axis]) / direction[axis];
        span = {std::max(span.x, std::min(first, second)), std::min(span.y, std::max(first, second))};
    }
    return span;
}

/// The steps go from neighbour to neighbour, each at the distance where the ray enters its voxel, and leave out
/// no part of the ray within the grid.
void check_walk(glm::vec3 origin, glm::vec3 target, glm::ivec3 size) {
    constexpr double slack = 2e-3;
    const glm::vec3 direction = glm::normalize(target - origin);
    const glm::dvec2 whole = span_in_box(origin, direction, {0, 0, 0}, size);
    const std::vector<Step> steps = walk(origin, direction, size);
    double reached = whole.x;
    for (std::size_t index = 0; index < steps.size(); ++index) {
        const glm::ivec3 voxel = steps[index].voxel;
        RC_ASSERT(Volume{size}.contains(voxel));
        if (index > 0) RC_ASSERT(sum_abs(voxel - steps[index - 1].voxel) == 1);
        const glm::dvec2 span = span_in_box(origin, direction, voxel, voxel + 1);
        RC_ASSERT(std::abs(span.x - reached) < slack && std::abs(span.x - steps[index].distance) < slack);
        reached = span.y;
    }
    RC_ASSERT(std::abs(reached - whole.y) < slack);
}

glm::ivec3 any_size() {
    return {any_int(1, 30), any_int(1, 30), any_int(1, 30)};
}

glm::vec3 any_inside(glm::ivec3 size) {
    return (any_in_cube(0.49) + 0.5) * glm::dvec3(size);
}

TEST(WalkRay, EntersByEachOfTheSixFaces) {
    for (int face = 0; face < 6; ++face) {
        for_all([face] {
            const glm::ivec3 size = any_size();
            const int axis = face / 2;
            glm::vec3 origin = any_inside(size);
            const double away = any_between(0.1, 50);
            origin[axis] = static_cast<float>(face % 2 == 0 ? -away : size[axis] + away);
            check_walk(origin, any_inside(size), size);
        });
    }
}

TEST(WalkRay, StartsInside) {
    for_all([] {
        const glm::ivec3 size = any_size();
        const glm::vec3 origin = any_inside(size);
        check_walk(origin, origin + glm::vec3(any_in_cube(9)), size);
    });
}

TEST(WalkRay, RunsAlongAnAxisEitherWay) {
    const glm::ivec3 size(5, 7, 9);
    for (int face = 0; face < 6; ++face) {
        const int axis = face / 2;
        const bool rising = face % 2 == 0;
        glm::vec3 origin(2, 2.5F, 3);  // on the faces between voxels, in two axes
        glm::vec3 direction(0);
        origin[axis] = static_cast<float>(rising ? -4 : size[axis] + 4);
        direction[axis] = rising ? 1 : -1;
        const std::vector<Step> steps = walk(origin, direction, size);
        ASSERT_EQ(std::ssize(steps), size[axis]);
        for (int index = 0; const Step& step : steps) {
            glm::ivec3 expected(2, 2, 3);
            expected[axis] = rising ? index : size[axis] - 1 - index;
            EXPECT_TRUE(step.voxel == expected);
            EXPECT_EQ(step.distance, static_cast<float>(4 + index++));
        }
    }
}

TEST(WalkRay, VisitsNothingWhenItMissesOrHasNoDirection) {
    const glm::ivec3 size(4);
    EXPECT_TRUE(walk({-1, 2, 2}, {-1, 0, 0}, size).empty());
    EXPECT_TRUE(walk({-1, 4, 2}, {1, 0, 0}, size).empty());
    EXPECT_TRUE(walk({-9, 2, 2}, {0.6F, 0.8F, 0}, size).empty());
    EXPECT_TRUE(walk({2, 2, 2}, {0, 0, 0}, size).empty());
    EXPECT_TRUE(walk({2, 2, 2}, glm::vec3(NAN), size).empty());
}

TEST(WalkRay, NeitherStopsNorDriftsOverThousandsOfVoxels) {
    const glm::ivec3 size(max_grid_side);
    EXPECT_EQ(walk({0.2F, 0.5F, 0.7F}, glm::normalize(glm::vec3(1)), size).size(), 3U * 2047U + 1U);
    for_all([&] { check_walk(glm::vec3(any_in_cube(50)), any_inside(size), size); });
}

}  // namespace
}  // namespace vs::test
