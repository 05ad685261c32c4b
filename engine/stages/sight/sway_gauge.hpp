// Measures a camera's sway from its background. docs/following.md describes the method.
#pragma once

#include <vector>

#include "calibrate/follow/seen_sway.hpp"
#include "core/geometry/camera.hpp"
#include "engine/stages/sight/swatch.hpp"

namespace vs {

/// Turns are about the camera's own axes, each in units of the pixels by which it moves the picture.
class SwayGauge {
public:
    /// Orders what add() will read of that frame, and returns whether it will read any.
    bool order(Cutouts& cutouts, const Frame& frame, const Lens& lens, double time_s) const;
    /// For each new frame. It looks at all of them only while the picture moves to and fro.
    void add(const Cutouts& cutouts, const Frame& frame, const Lens& lens, double time_s);
    /// At the last frame; none unless the whole background sways as one.
    [[nodiscard]] SeenSway sway(const Pose& pose) const;

private:
    struct Mark {
        Swatch patch;
        glm::dmat3x2 by_turn{0};
        std::optional<Swatch::Step> step;
        glm::dvec2 drift{0};  ///< Its own velocity, as of a cloud.
        /// Running means, in its own sigmas: of the camera's steps, and of what they leave of its steps.
        double moved2 = 0, missed2 = 0;
        glm::dvec2 place{0};  ///< As a share of the picture.

        [[nodiscard]] glm::dvec2 expected_step(glm::dvec3 turn, double elapsed_s) const {
            return by_turn * turn + drift * elapsed_s;
        }
    };

    /// The straight line about which the picture swings. It is level unless the background drifts or the mount creeps.
    struct Trend {
        double weight = 0, age_s = 0, age2 = 0;  ///< The mean and the variance of the turns' ages.
        glm::dvec3 mean{0}, by_age{0};           ///< The second is their covariance with the age.

        /// `held_s` is the time that the turn stands for.
        void add(glm::dvec3 turn, double elapsed_s, double held_s);
        /// The variance that a swing leaves in the line's end.
        [[nodiscard]] double doubt2(double swing2) const;
        [[nodiscard]] glm::dvec3 slope(double swing2) const;
    };

    /// What is lost when the background is.
    struct Course {
        glm::dvec3 turn{0}, swing{0}, velocity{0};
        Trend trend;
        double swing2 = 0, noise2 = 0;
        glm::dvec3 heading{0};  ///< Of the swing, when that last turned round.
        double reversals = 0;
        double calm_s = INFINITY;  ///< Since the last step that the trend did not foresee.
        bool is_swaying = false;
    };

    [[nodiscard]] bool starts_again(const Lens& lens, double time_s) const;
    [[nodiscard]] bool may_choose(double time_s) const;
    [[nodiscard]] glm::dvec3 expected_turn(double elapsed_s) const;
    void choose_marks(const SquareReader& reader);
    /// The turn that the marks' steps have in common, and its variance. Nothing if too few have a step.
    [[nodiscard]] std::optional<std::pair<glm::dvec3, double>> fit(glm::dvec3 expected, double elapsed_s) const;
    void weigh_marks(glm::dvec3 step, double elapsed_s, double held_s);
    [[nodiscard]] bool is_rigid() const;
    /// Returns whether the next frame is worth a look.
    bool look(const SquareReader& reader, double elapsed_s, double period_s);

    Lens lens_;
    glm::dvec3 pixels_a_radian_{1};
    std::vector<Mark> marks_;
    Course course_;
    double frame_s_ = -INFINITY, looked_s_ = 0, chosen_s_ = 0, pause_s_ = 0;
    double restless_s_ = 0;  ///< For which every frame has had a look, and shown no sway. Negative while it rests.
    bool had_steps_ = false;
};

}  // namespace vs
