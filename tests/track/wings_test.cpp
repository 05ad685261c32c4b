#include "track/wings.hpp"

#include <numbers>
#include <utility>

#include <gtest/gtest.h>

#include "tests/support/gaussian.hpp"

namespace vs::test {
namespace {

struct Animal {
    float span_m = 1, pixel_m = 0.1F;
    double beat_hz = 3, rate_hz = 30;
    double bob_m = 0.1;
    double pulse = 0.2, pulses_a_beat = 2;
};

/// It climbs and dives too, by far more than it bobs.
Wings watch(const Animal& animal, double duration_s) {
    Gaussian noise(1);
    Wings wings;
    double last_shade = 0;
    for (int frame = 0; frame < duration_s * animal.rate_hz; ++frame) {
        const double time_s = frame / animal.rate_hz;
        const double phase = 2 * std::numbers::pi * animal.beat_hz * time_s;
        const glm::dvec3 error = noise.vector(0.02);
        const double shade = animal.pulse * std::sin(animal.pulses_a_beat * phase) + error.x;
        const auto span_m = static_cast<float>(animal.span_m * std::cos(0.8 * std::sin(phase)) * (1 + error.y));
        wings.add(time_s, {span_m, span_m / animal.pixel_m,
                           static_cast<float>(6 * std::sin(time_s) + animal.bob_m * std::sin(phase) + error.z),
                           static_cast<float>(shade - std::exchange(last_shade, shade)), true});
    }
    wings.conclude();
    return wings;
}

TEST(Wings, GiveTheWholeSpanAndTheBeatThoughTheShadeChangesTwiceInOne) {
    for (const auto& [beat_hz, rate_hz] : {std::pair(2.2, 30.0), {5.5, 30.0}, {11.0, 120.0}}) {
        const Wings wings = watch({.beat_hz = beat_hz, .rate_hz = rate_hz}, 5);
        EXPECT_NEAR(wings.span_m(), 1, 0.05);
        EXPECT_NEAR(wings.wingbeat_hz(), beat_hz, 0.02 * beat_hz);
    }
}

TEST(Wings, APointHasNoSpanButMayShowItsBeat) {
    const Wings wings = watch({.span_m = 0.2F, .beat_hz = 7, .bob_m = 0, .pulse = 0.4, .pulses_a_beat = 1}, 4);
    EXPECT_EQ(wings.span_m(), 0);
    EXPECT_NEAR(wings.wingbeat_hz(), 7, 0.15);
}

TEST(Wings, AGliderASwayingCameraAndAGlimpseGiveNoBeat) {
    EXPECT_EQ(watch({.bob_m = 0, .pulse = 0}, 10).wingbeat_hz(), 0);
    EXPECT_EQ(watch({.beat_hz = 2, .pulse = 0}, 10).wingbeat_hz(), 0);
    EXPECT_EQ(watch({}, 0.4).wingbeat_hz(), 0);
}

TEST(Wings, TheSpanOfAnEllipseIsItsLengthWithoutTheBlur) {
    constexpr float blur2 = 0.6F;
    const Observation flat{.shape = {square(20 / 4.0F) + blur2, 0, blur2}};
    EXPECT_NEAR(span_px_of(flat, {1, 0}), 20, 1e-3);
    EXPECT_LT(span_px_of({.shape = {3, 0, 3}}, {0.6, 0.8}), 1);
}

}  // namespace
}  // namespace vs::test
