#pragma once

#include <optional>

#include "track/faint_finder.hpp"
#include "track/faint_hypotheses.hpp"

namespace vs {

/// Measures what the present clutter does by chance. Decoys are hypotheses in pictures that are shifted against each
/// other, where no real target can agree. Whatever merit they reach, a coincidence in the true pictures reaches too.
class Decoys {
public:
    /// They are searched for in one frame of so many, and followed in all.
    static constexpr int period = 3;

    Decoys();

    void forget();
    void predict(double elapsed_s, double agility);
    /// Before update(). It may overwrite `scratch`.
    void search(Backend& backend, const Volume& scratch, FaintFinder& finder, std::span<const FaintView> views,
                std::span<const int> cameras, const Grid& grid);
    /// `sight` is what `real` has just had.
    void update(Backend& backend, FaintHypotheses::Sight sight, const Settings& settings, const FaintHypotheses& real);

    /// The merit that chance reaches no more often than false alarms are allowed. It is 0 in white noise.
    [[nodiscard]] double bar() const { return bar_; }

private:
    /// Some seconds of the last minute.
    struct Spell {
        double seconds = 0;
        double searches = 0;
        double best_merit = 0;
    };

    [[nodiscard]] glm::vec2 choose_shift(const FaintView& view, std::span<const FaintView> views,
                                         std::span<const int> cameras, const Grid& grid) const;

    FaintHypotheses hypotheses_;
    std::array<std::optional<glm::vec2>, max_cameras> shifts_;  ///< In pixels. A camera keeps its own.
    std::vector<FaintView> views_;
    std::vector<Peak> peaks_;
    std::array<Spell, 7> spells_;  ///< The newest first.
    int until_search_ = 0;
    double bar_ = 0;
};

}  // namespace vs
