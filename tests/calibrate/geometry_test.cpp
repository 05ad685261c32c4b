// The formulas of the fit, against differences and trials.
#include <gtest/gtest.h>
#include <glm/geometric.hpp>

#include "calibrate/fit/anchor.hpp"
#include "calibrate/fit/bundle.hpp"
#include "core/geometry/turns.hpp"
#include "tests/calibrate/sky.hpp"
#include "track/rig_error.hpp"
#include "track/triangulation.hpp"

namespace vs::test {
namespace {

using namespace refine;

class FitGeometry : public testing::Test {
protected:
    glm::dvec3 ball() { return glm::dvec3{normal_(random_), normal_(random_), normal_(random_)}; }

    static constexpr glm::dvec3 centre{0, 0, 110};
    const Rig rig = Sky({.targets = 0, .readout_s = 0.03}, 1).truth;

private:
    std::mt19937 random_{1};
    std::normal_distribution<double> normal_;
};

TEST_F(FitGeometry, EachSlopeIsThatOfASmallAdjustment) {
    constexpr Adjustment steps{1e-3, 1e-3, 1e-3, 0.02, 3e-3, 0.3, 0.3, 0.3, 0.05, 0.05, 0.05, 2e-3, 0.05};
    constexpr double film_s = 9;
    for (std::size_t trial = 0; trial < 40; ++trial) {
        const Station& station = rig[trial % rig.size()];
        const glm::dvec3 position = centre + 40.0 * ball();
        const glm::dvec3 velocity = 10.0 * ball();
        const Projection seen = projection_of(station.camera, position, 1).value();
        const Slopes slopes = slopes_of(station, seen, position, velocity, film_s);
        for (std::size_t unknown = 0; unknown < part::count; ++unknown) {
            Adjustment adjustment{};
            adjustment[unknown] = steps[unknown];
            Station moved = station;
            moved.apply(adjustment);
            EXPECT_NEAR(moved.change_from(station)[unknown], steps[unknown], 1e-6);
            const double later_s = moved.time_of({film_s, seen.pixel}) - station.time_of({film_s, seen.pixel});
            const glm::dvec2 shift = moved.camera.project(position + velocity * later_s).value() - seen.pixel;
            const auto column = static_cast<Eigen::Index>(unknown);
            EXPECT_LT(glm::distance(shift, steps[unknown] * glm::dvec2(slopes(0, column), slopes(1, column))),
                      0.01 * glm::length(shift) + 0.003)
                << "unknown " << unknown;
        }
    }
}

TEST_F(FitGeometry, AnchoringUndoesAnyMoveOfTheWholeRig) {
    for (int trial = 0; trial < 40; ++trial) {
        const Similarity move{rotation_by(2.0 * ball()), std::exp(3 * ball().x), 500.0 * ball()};
        Rig moved = rig;
        for (Station& station : moved) station.camera.pose = move.of(station.camera.pose);
        const Similarity back = anchoring_for(moved, rig, 1);
        for (std::size_t index = 0; index < rig.size(); ++index) {
            const Pose pose = back.of(moved[index].camera.pose);
            EXPECT_LT(glm::distance(pose.position, rig[index].camera.pose.position), 1e-6);
            EXPECT_LT(glm::length(turn_between(pose, rig[index].camera.pose)), 1e-9);
        }
    }
}

TEST_F(FitGeometry, TheRigsErrorIsThatOfTrialsWithSuchCameras) {
    constexpr int trials = 4000;
    constexpr double turn = 2e-3, shift_m = 0.3;
    RigState state(rig.size());
    for (std::size_t index = 0; index < rig.size(); ++index) {
        state.cameras[index] = rig[index].camera;
        state.doubts[index] = {.turn = glm::dmat3(square(turn)), .position = glm::dmat3(square(shift_m))};
    }
    state.shared_doubt = {{10, 20, 0}, square(0.2), square(3e-3), square(4e-3)};
    for (const std::uint32_t cameras : {0b00011U, 0b10110U, 0b11111U}) {
        double squares = 0;
        for (int trial = 0; trial < trials; ++trial) {
            std::vector<Sighting> rays;
            for (std::size_t index = 0; index < rig.size(); ++index) {
                const glm::dvec3 eye = rig[index].camera.pose.position;
                if ((cameras >> index & 1U) != 0)
                    rays.push_back({eye + shift_m * ball(), rotation_by(turn * ball()) * glm::normalize(centre - eye),
                                    1 / rig[index].focal_px()});
            }
            const glm::dvec3 arm = triangulate(rays, centre).position - state.shared_doubt.centre;
            const Similarity shared{rotation_by(3e-3 * ball()), 1 + 4e-3 * ball().x,
                                    state.shared_doubt.centre + 0.2 * ball()};
            squares += square(glm::distance(shared.of(arm), centre));
        }
        EXPECT_NEAR(std::sqrt(squares / trials) / rig_error_m(state, centre, CameraSet(cameras)), 1, 0.03) << cameras;
    }
    EXPECT_EQ(rig_error_m(RigState(rig.size()), centre, CameraSet(3)), 0);
}

}  // namespace
}  // namespace vs::test
