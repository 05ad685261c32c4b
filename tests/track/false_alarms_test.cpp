// Counts the tracks that clutter alone gives. At the default rate one test cannot tell a tenth from ten times as many,
// so higher rates are tried too.
#include <gtest/gtest.h>

#include "tests/track/outdoors.hpp"

namespace vs::test {
namespace {

struct Weather {
    const char* name;
    std::size_t cameras;
    Clutter clutter;
    double duration_s, false_alarms;
};

std::ostream& operator<<(std::ostream& stream, const Weather& weather) {
    return stream << weather.name;
}

class FalseAlarms : public testing::TestWithParam<Weather> {};

constexpr Clutter snow{.flakes = 400}, insects{.insects = 80}, darts{.darts = 10}, leaves{.leaves = 50};
constexpr Clutter everything{.flakes = 100, .insects = 20, .darts = 5, .leaves = 30, .specks = 100};
constexpr double hour_s = 3600;
const double usual = ProjectionSettings().false_alarms;

INSTANTIATE_TEST_SUITE_P(Quick, FalseAlarms,
                         testing::Values(Weather{"insects_for_an_hour", 2, insects, hour_s, usual},
                                         Weather{"insects", 2, insects, 600, 100},
                                         Weather{"darts", 2, darts, hour_s, 20},
                                         Weather{"rare_darts", 2, {.darts = 1}, 2 * hour_s, 10},
                                         Weather{"leaves", 2, leaves, 600, 100}, Weather{"snow", 4, snow, 30, 1000},
                                         Weather{"everything", 3, everything, 120, 300}),
                         [](const auto& instance) { return instance.param.name; });

// An hour of each takes up to a quarter of an hour.
INSTANTIATE_TEST_SUITE_P(
    DISABLED_Hour, FalseAlarms,
    testing::Values(Weather{"snow", 4, snow, hour_s, usual}, Weather{"snow_two", 2, snow, hour_s, usual},
                    Weather{"insects", 4, insects, hour_s, usual}, Weather{"darts", 2, darts, 10 * hour_s, usual},
                    Weather{"leaves", 3, leaves, hour_s, usual}, Weather{"everything", 3, everything, hour_s, usual}),
    [](const auto& instance) { return instance.param.name; });

TEST_P(FalseAlarms, AreNoMoreThanTheSceneAllows) {
    const Weather& weather = GetParam();
    Outdoors site(weather.cameras, weather.clutter, 77);
    site.settings.projection.false_alarms = weather.false_alarms;
    site.run(weather.duration_s);
    const double allowed = weather.false_alarms * weather.duration_s / hour_s;
    const auto found = static_cast<double>(site.live_tracks().size());
    RecordProperty("tracks", static_cast<int>(found));
    // A count at just that rate would scatter by its root.
    EXPECT_LE(found, allowed + 2 * std::sqrt(allowed));
    EXPECT_FALSE(site.tracker().is_cluttered(0));
}

}  // namespace
}  // namespace vs::test
