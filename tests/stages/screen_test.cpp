#include "core/stages/screen.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

#include "tests/support/scenes/scenes.hpp"

namespace vs::test {
namespace {

/// From `eye` towards `point`, but turned by `share` of the tolerance.
Glimpse glimpse_past(glm::dvec3 eye, glm::dvec3 point, double share, Random& random) {
    const double tolerance = random.between(1e-3, 3e-2);
    const glm::dvec3 straight = glm::normalize(point - eye);
    const glm::dvec3 aside = glm::normalize(glm::cross(straight, random.in_cube(1)));
    return {eye, glm::normalize(straight + share * tolerance * aside), static_cast<float>(tolerance)};
}

TEST(Screen, RaysThatPassOnePointMayMeetAndMostOthersMayNot) {
    Random random(3);
    int strangers_met = 0;
    constexpr int trials = 20'000;
    for (int trial = 0; trial < trials; ++trial) {
        const glm::dvec3 point = random.in_cube(300);
        const glm::dvec3 eye = random.in_cube(300);
        const glm::dvec3 other_eye = eye + random.in_cube(trial % 4 == 0 ? 1 : 300);
        const Glimpse first = glimpse_past(eye, point, 0.99, random);
        ASSERT_TRUE(may_meet(first, glimpse_past(other_eye, point, 0.99, random))) << trial;
        strangers_met += may_meet(first, glimpse_past(other_eye, point, 30, random)) ? 1 : 0;
    }
    EXPECT_LT(strangers_met, trials / 5);
}

class Screener : public Relay {
public:
    Screener(Backend& inner, bool screens) : Relay(inner), screens_(screens) {}
    void screen_peaks(std::span<const View> views, std::span<const Peak> peaks, Screening screening,
                      std::span<bool> may_be_real) override {
        if (screens_) Relay::screen_peaks(views, peaks, screening, may_be_real);
        asked += peaks.size();
        kept += static_cast<std::size_t>(std::ranges::count(may_be_real, true));
    }

    std::size_t asked = 0, kept = 0;

private:
    bool screens_;
};

using Screened = OnEachBackend;

TEST_P(Screened, MostGhostsGoAndNoDetection) {
    const glm::ivec2 size(1600, 1200);
    for (const int count : {2, 5, 9}) {
        Random random(static_cast<unsigned>(count));
        const std::vector<Camera> cameras = ring_of_cameras(count, 50, size);
        std::vector<Image> images;
        images.reserve(cameras.size());
        for (int camera = 0; camera < count; ++camera) images.push_back(speckled_image(size, 500, random));
        std::array screeners{Screener(backend(), false), Screener(backend(), true)};
        std::array<std::vector<glm::dvec3>, 2> found;
        for (std::size_t index = 0; index < 2; ++index) {
            Processor processor = make_processor(screeners[index], cameras, plain_settings({40, 40, 40}));
            load_images(processor, images);
            processor.compute(Pass::commit, 1);
            for (const Detection& detection : processor.detections()) found[index].push_back(detection.position);
        }
        ASSERT_GT(found[0].size(), 3U) << count;
        EXPECT_TRUE(found[1] == found[0]) << count << ": " << found[1].size() << " and " << found[0].size();
        EXPECT_LT(screeners[1].kept, screeners[1].asked * 2 / 3) << count;
    }
}

VS_ON_EACH_BACKEND(Screened);

}  // namespace
}  // namespace vs::test
