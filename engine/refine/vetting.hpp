#pragma once

#include "engine/engine.hpp"
#include "engine/refine/refine.hpp"

namespace vs {

/// Keeps an unattended run from giving tracks through a rig that has never agreed. Where cameras see the same flights
/// but are not as the scene says, it finds the rig from the footage, or else ends the run.
class Vetting {
public:
    /// `from_s` is where the run starts, if that is not the start of the footage.
    Vetting(BackendRequest backend, RefineProgress progress, std::optional<double> from_s)
        : backend_(std::move(backend)), progress_(std::move(progress)), from_s_(from_s) {}

    /// After each moment, and once more after the examiner has concluded. Returns a corrected scene, with which the
    /// run should start again; that happens once at most, and never with live cameras. Throws an Error that names the
    /// cause, if too few cameras agree to go on.
    std::optional<Refinement> review(Engine& engine);
    /// The same for a run that cannot start again: it plays the first seconds beforehand, or until the cameras agree.
    std::optional<Refinement> review_first(const Scene& scene, Backend& backend);

private:
    Refinement refine_from(Engine& engine) const;

    BackendRequest backend_;
    RefineProgress progress_;
    std::optional<double> from_s_;
    std::shared_ptr<const std::vector<Finding>> reviewed_;
    bool has_refined_ = false;
};

}  // namespace vs
