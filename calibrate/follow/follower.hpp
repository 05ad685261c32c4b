// Follows the cameras while they run. docs/following.md describes the method.
#pragma once

#include <memory>

#include "calibrate/follow/seen_sway.hpp"
#include "core/base/camera_set.hpp"
#include "core/geometry/rig_state.hpp"
#include "core/results/rig_change.hpp"
#include "track/steadier.hpp"

namespace vs {

/// Keeps how far each camera's aim and clock are from what the scene says. It changes nothing until the tracks show a
/// need, so a rig that stands still gives the same results with it as without.
class Follower final : public Steadier {
public:
    explicit Follower(std::size_t cameras);
    Follower(const Follower& other);
    Follower& operator=(const Follower& other);
    ~Follower() override;

    /// Which cameras it may move, one bit each.
    void follow(CameraSet cameras);
    [[nodiscard]] bool follows(std::size_t camera) const;
    /// Takes a camera to be as the scene says.
    void reset(std::size_t camera);
    /// The same for all, as after a jump in time. The changes so far stay listed.
    void reset();

    /// Before expect(): what the camera's background shows at that moment.
    void see(std::size_t camera, const SeenSway& sway);
    /// Before a moment's stages: turns `rig`, which is as the scene says, into what is expected at that moment.
    void expect(RigState& rig, double elapsed_s);
    std::span<const Turn> steady(const History& history, std::span<const Sight> sights) override;
    /// After them: turns a rig that is as the scene says into what has been found.
    void describe(RigState& rig) const;

    /// Takes on what a search has found: a turn from the scene's aim, and a delay on top of the present one.
    void remedy(std::size_t camera, glm::dvec3 turn, double delay_s, double since_s, bool was_right);
    /// For each camera, what has to be added to the times of its frames.
    [[nodiscard]] std::span<const double> delays_s() const;
    /// What that is on its way to; 0 while a jump is being measured.
    [[nodiscard]] double settled_delay_s(std::size_t camera) const;
    /// The camera's frames come later by as much from now on.
    void hand_over(std::size_t camera);
    /// All that has been handed over.
    [[nodiscard]] double handed_over_s(std::size_t camera) const;
    [[nodiscard]] const std::shared_ptr<const std::vector<RigChange>>& changes() const;

private:
    struct State;

    std::unique_ptr<State> state_;  ///< Never null. It hides Eigen from the engine.
};

}  // namespace vs
