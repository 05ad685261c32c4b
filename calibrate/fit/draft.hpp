#pragma once

#include "calibrate/fit/priors.hpp"

namespace vs::refine {

/// What a fit is given. It must outlive its drafts.
struct Task {
    const Rig& given;
    std::span<const Film> films;
    const RefineOptions& options;
    std::function<void()> tick;  ///< Is called often, and may throw.
};

/// A rig on its way to being solved: the cameras that have joined it so far, and the trails that tie them together.
/// Fitting the cameras to the links, and linking the trails with those cameras, improve each other in turn.
class Draft {
public:
    explicit Draft(const Task& task);

    Bundle bundle;
    Prior prior;
    std::vector<bool> joined;
    /// Those that a search near their given poses tied in, and those that it tied in beyond all doubt.
    std::vector<bool> were_near, were_certain;
    std::vector<Link> links;  ///< The surest first.
    double roughness = 1;     ///< Of the links, as in a Leeway.

    /// Makes this camera's clock the scene's.
    void keep_time_by(std::size_t camera);
    /// Makes arcs of the links, and leaves the cameras as they are. Returns whether there are any.
    bool find_arcs(std::size_t most);
    /// Fits the cameras as freely as if nothing had been given, in whatever frame they stand.
    void grow();
    /// Lays the rig on what was given. All cameras must have joined.
    void anchor();
    /// Fits the cameras, and with them how far to trust what was given.
    void settle();

    [[nodiscard]] const Task& task() const { return *task_; }
    [[nodiscard]] const Rig& rig() const { return bundle.rig; }
    [[nodiscard]] Scales scales() const {
        return {task_->films, task_->options, range_m_, timekeeper_, holds_readouts_};
    }
    [[nodiscard]] bool is_whole() const { return std::ranges::count(joined, false) == 0; }
    [[nodiscard]] std::span<const Meeting> meetings() const { return meetings_; }
    /// After settle(): as open_changes() gives them.
    [[nodiscard]] const Matrix& open() const { return open_; }
    /// The logarithm of the odds against a camera's links being chance, if the rig were known beforehand.
    [[nodiscard]] double odds(std::size_t camera) const { return odds_[camera]; }
    /// The same if its clock were seconds off, which shows what these trails give by chance.
    [[nodiscard]] double chance_odds(std::size_t camera) const;

private:
    void link(double least_roughness);

    const Task* task_;
    std::size_t timekeeper_ = 0;
    double range_m_ = 1;
    bool holds_readouts_ = false;
    std::vector<Meeting> meetings_;
    std::vector<double> odds_;
    Matrix open_;
};

}  // namespace vs::refine
