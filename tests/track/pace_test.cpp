#include "track/pace.hpp"

#include <vector>

#include <gtest/gtest.h>

namespace vs::test {
namespace {

TEST(Pace, NeitherASlowRateNorBurstsNorADroppedFrameAreALapse) {
    for (const std::vector<double>& intervals_s :
         {std::vector{1.5}, {0.03, 0.001, 0.001}, {0.2, 0.001, 0.001}, {0.1, 0.1, 0.1, 0.1, 0.1, 0.3}}) {
        Pace pace;
        for (int round = 0; round < 5; ++round) {
            for (const double interval_s : intervals_s)
                EXPECT_EQ(pace.note(interval_s).moments, 0) << interval_s << ", " << round;
        }
    }
}

}  // namespace
}  // namespace vs::test
