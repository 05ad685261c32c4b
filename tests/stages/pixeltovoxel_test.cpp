#include "io/pixeltovoxel/ray_grid.hpp"

#include <algorithm>
#include <numeric>

#include <glm/gtc/quaternion.hpp>

#include "core/backend/backend.hpp"
#include "core/base/error.hpp"
#include "tests/support/scenes/scenes.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

using RayGrids = OnEachBackend;
VS_ON_EACH_BACKEND(RayGrids);

template <class Sample>
GreyImage image_of(const std::vector<Sample>& samples, glm::ivec2 size, float per_level = 1) {
    constexpr int bytes = sizeof(Sample);
    constexpr SampleType type =
        bytes == 1 ? SampleType::uint8 : (bytes == 2 ? SampleType::uint16 : SampleType::float32);
    return {samples.data(), size, type, std::ssize(samples) / size.y * bytes, false, per_level};
}

std::vector<float> values_of(const RayGrid& grid) {
    std::vector<float> values(grid.grid().voxel_count());
    grid.download(values);
    return values;
}

std::vector<float> values_of(Backend& backend, const Buffer& buffer) {
    std::vector<float> values(buffer.bytes / sizeof(float));
    backend.download(buffer.memory.get(), std::as_writable_bytes(std::span(values)));
    return values;
}

double total_of(const RayGrid& grid) {
    const std::vector<float> values = values_of(grid);
    return std::accumulate(values.begin(), values.end(), 0.0);
}

glm::ivec3 voxel_at(int index, glm::ivec3 size) {
    return {index / (size.y * size.z), index / size.z % size.y, index % size.z};
}

/// Where the ray enters the box, if it crosses it.
std::optional<double> entry_into(glm::dvec3 low, glm::dvec3 high, glm::dvec3 eye, glm::dvec3 ray) {
    const glm::dvec3 first = glm::min((low - eye) / ray, (high - eye) / ray);
    const glm::dvec3 last = glm::max((low - eye) / ray, (high - eye) / ray);
    const double enter = std::max({0.0, first.x, first.y, first.z});
    return enter < std::min({last.x, last.y, last.z}) ? std::optional(enter) : std::nullopt;
}

/// From above, so that the ray through the middle of a picture of 2 x 2 crosses a column of 4 voxels.
const Grid cube{{0, 0, 0}, {4, 4, 4}, 1};
const RayCamera above{{0.5, 0.5, 10}};

TEST_P(RayGrids, ACameraOnAFaceStartsEveryRayInTheVoxelBeyondIt) {
    const std::vector<float> frame(16, 5);
    for (int x = 1; x < 40; ++x) {
        RayGrid rays(backend(), {{20, 2, 2}, {40, 4, 4}, 1});
        rays.add({{x, 1.5, 3.5}}, image_of(frame, {4, 4}), {});
        EXPECT_EQ(values_of(rays).at((x * 4 + 1) * 4 + 3), 16 * 5) << x;
    }
}

TEST_P(RayGrids, EachVoxelGetsTheRaysThatCrossItsBox) {
    Random random(8);
    const Grid grid{{3, -2, 40}, {19, 12, 15}, 0.7};
    const glm::ivec2 size(9, 7);
    for (int trial = 0; trial < 24; ++trial) {
        // From beyond each face in turn, and from inside.
        glm::dvec3 offset = random.in_cube(3);
        if (trial < 18) offset[trial % 3] = trial % 2 == 0 ? 20 : -20;
        const RayCamera camera{grid.center + offset,
                               glm::mat3_cast(glm::quatLookAtRH(-glm::normalize(offset), random.in_cube(1))), 0.6};
        const double attenuation = trial % 4 * 0.1;
        std::vector<float> frame(63);
        for (float& value : frame) value = static_cast<float>(random.between(0, 9));
        RayGrid rays(backend(), grid);
        rays.add(camera, image_of(frame, size), {3, attenuation});

        const std::vector<float> actual = values_of(rays);
        double wrong = 0;
        double total = 0;
        for (int index = 0; index < std::ssize(actual); ++index) {
            const glm::dvec3 low = grid.to_world(voxel_at(index, grid.size));
            double expected = 0;
            for (int pixel = 0; pixel < 63; ++pixel) {
                const glm::dvec2 at(glm::ivec2(pixel % 9, pixel / 9));
                const glm::dvec3 ray =
                    camera.world_from_camera * glm::dvec3(at.x - 4.5, 3.5 - at.y, -4.5 / std::tan(0.3));
                const auto distance = entry_into(low, low + grid.voxel, camera.position, glm::normalize(ray));
                if (distance && frame[pixel] > 3) expected += frame[pixel] / (1 + attenuation * *distance);
            }
            wrong += std::abs(actual[index] - expected);
            total += expected;
        }
        ASSERT_GT(total, 100) << trial;
        EXPECT_LT(wrong, 4e-3 * total) << trial;  // a ray or two may graze an edge
    }
}

TEST_P(RayGrids, CallsAddUpUntilItIsCleared) {
    RayGrid grid(backend(), cube);
    const float* address = grid.values();
    const std::vector<std::uint8_t> before{9, 9, 9, 12};
    const std::vector<std::uint8_t> now{9, 11, 7, 7};
    grid.add(above, image_of(before, {2, 2}), image_of(now, {2, 2}), {});
    grid.add(above, image_of(before, {2, 2}), {.threshold = 9});
    std::vector<float> column(4);
    grid.download(column, (2 * 4 + 2) * 4);
    EXPECT_EQ(column, std::vector<float>(4, 5 + 12));
    EXPECT_EQ(total_of(grid), 4 * 17);
    grid.clear();
    EXPECT_EQ(total_of(grid), 0);
    EXPECT_EQ(grid.values(), address);
}

TEST_P(RayGrids, DeepAndPaddedPicturesKeepEveryBit) {
    RayGrid grid(backend(), cube);
    const std::vector<std::uint16_t> before{0, 0, 999, 0, 60'000, 999};
    std::vector<std::uint16_t> now{0, 0, 0, 0, 60'000 + 2 * 257, 0};
    grid.add(above, image_of(before, {2, 2}, 257), image_of(now, {2, 2}, 257), {});
    EXPECT_EQ(total_of(grid), 0);
    ++now[4];
    grid.add(above, image_of(before, {2, 2}, 257), image_of(now, {2, 2}, 257), {});
    EXPECT_NEAR(total_of(grid), 4 * 515 / 257.0, 1e-5);
}

TEST_P(RayGrids, EveryRowOfATallPictureIsCastOnce) {
    const glm::ivec2 size(300, 1001);
    std::vector<std::uint8_t> frame(std::size_t{300} * 1001);
    for (std::size_t y = 0; y < 1001; ++y) frame[y * 300 + y % 300] = 3;
    RayGrid grid(backend(), {{0, 0, 0}, {1, 1, 1}, 1});
    int pauses = 0;
    grid.add({}, image_of(frame, size), {.meanwhile = [&] { ++pauses; }});
    EXPECT_EQ(total_of(grid), 3 * 1001);
    EXPECT_EQ(pauses > 1, GetParam() == "cpu");
}

TEST_P(RayGrids, PixelsThatAreNotFiniteCastNothing) {
    RayGrid grid(backend(), cube);
    for (const float value : {NAN, INFINITY, -INFINITY}) grid.add(above, image_of(std::vector(4, value), {2, 2}), {});
    EXPECT_EQ(total_of(grid), 0);
}

TEST_P(RayGrids, APictureOnTheGpuIsReadInPlace) {
    RayGrid grid(backend(), cube);
    const std::vector<float> frame{0, 0, 0, 2.5F};
    Buffer store;
    GreyImage image = image_of(frame, {2, 2});
    image.data = send_to<float>(backend(), frame, store);
    image.on_device = true;
    const std::string error = error_of([&] { grid.add(above, image, {}); });
    EXPECT_TRUE(has_text(error, GetParam() == "cpu" ? "is on a GPU" : "no error"));
    EXPECT_EQ(total_of(grid), GetParam() == "cpu" ? 0 : 10);
}

TEST_P(RayGrids, BadArgumentsAreErrorsThatChangeNothing) {
    RayGrid grid(backend(), cube);
    const std::vector<float> frame(4, 9);
    const GreyImage image = image_of(frame, {2, 2});
    const auto casting = [&](const RayCamera& camera, const RayOptions& options = {}) {
        return error_of([&] { grid.add(camera, image, options); });
    };
    EXPECT_TRUE(has_text(casting({.position = {0, NAN, 0}}), "position"));
    EXPECT_TRUE(has_text(casting({.world_from_camera = glm::dmat3(0)}), "not a rotation"));
    EXPECT_TRUE(has_text(casting({.fov_rad = 60}), "between 0 and 180 degrees"));
    EXPECT_TRUE(has_text(casting(above, {.threshold = NAN}), "threshold"));
    EXPECT_TRUE(has_text(casting(above, {.attenuation = -1}), "attenuation"));
    EXPECT_TRUE(has_text(error_of([&] { grid.add(above, image_of(frame, {4, 1}), image, {}); }), "4 x 1"));
    EXPECT_TRUE(has_text(error_of([&] { grid.add(above, {frame.data(), {2, 2}, image.type, -8}, {}); }), "backwards"));
    EXPECT_EQ(total_of(grid), 0);
    EXPECT_TRUE(has_text(error_of([&] { RayGrid(backend(), {.size = {4, 0, 4}}); }), "1 to 2048"));
    EXPECT_TRUE(has_text(error_of([&] { RayGrid(backend(), {.voxel = 0}); }), "voxel's size"));
}

TEST_P(RayGrids, TheDifferenceIsAbsoluteWhateverTheTypes) {
    const std::vector<std::uint8_t> before{0, 255, 7, 1, 2, 3};
    const std::vector<float> now{255, 0, 7, -1.5F, 2.25F, 0};
    EXPECT_EQ(values_of(backend(), absolute_difference(backend(), image_of(before, {3, 2}), image_of(now, {3, 2}))),
              (std::vector<float>{255, 255, 0, 2.5F, 0.25F, 3}));
}

TEST_P(RayGrids, TheBlurIsAWeightedMeanOfWhatIsWithinThreeSigmas) {
    Random random(5);
    const glm::ivec3 size(5, 9, 34);
    std::vector<float> values(Grid{.size = size}.voxel_count());
    for (float& value : values) value = static_cast<float>(random.between(-1, 1));
    EXPECT_EQ(values_of(backend(), gaussian_blur(backend(), values.data(), false, size, 0)), values);
    for (const double sigma : {0.7, 10.0}) {
        const std::vector<float> actual =
            values_of(backend(), gaussian_blur(backend(), values.data(), false, size, sigma));
        for (int index = 0; index < std::ssize(values); index += 7) {
            double sum = 0;
            double total = 0;
            for (int other = 0; other < std::ssize(values); ++other) {
                const glm::dvec3 apart = glm::abs(voxel_at(other, size) - voxel_at(index, size));
                if (std::max({apart.x, apart.y, apart.z}) > 3 * sigma) continue;
                const double weight = std::exp(-0.5 * glm::dot(apart, apart) / square(sigma));
                sum += weight * values[other];
                total += weight;
            }
            ASSERT_NEAR(actual[index], sum / total, 1e-5) << sigma << " " << index;
        }
    }
}

}  // namespace
}  // namespace vs::test
