#pragma once

#include <map>
#include <memory>
#include <optional>

#include "app/window/controls/job.hpp"
#include "core/results/overview.hpp"

namespace vs {

class PlayerState;
class TrackList;

/// All listed tracks at once, less the rejected: drawn whole, or as a density. They are read in the background, and
/// only while either is wanted.
class Overview {
public:
    /// With more, that many are drawn whole, evenly chosen. The density has them all.
    static constexpr std::size_t most_paths = 10'000;

    struct Result {
        std::vector<TrackPath> paths;
        std::optional<Density> density;  ///< If it was wanted.
        std::size_t tracks = 0;
    };

    Overview(const PlayerState& latest, TrackList& list, Notices& notices)
        : latest_(latest), list_(list), notices_(notices) {}

    bool shows_paths = false, shows_density = false;

    /// A store without footage has nothing else to show.
    void take_opened();
    /// At the start of a frame, after the list's.
    void update();

    /// Null until there is one.
    [[nodiscard]] const std::shared_ptr<const Result>& result() const { return result_; }
    [[nodiscard]] const Job& job() const { return job_; }
    /// Whether what is wanted has yet to be shown for the first time.
    [[nodiscard]] bool is_awaited() const;
    [[nodiscard]] bool has_news() const;

    /// What has been read of the tracks, by id.
    struct Known {
        std::int64_t points = 0;
        glm::dvec3 last{0};
        std::size_t most_points = 0;
        std::vector<glm::dvec3> way;
    };

private:
    const PlayerState& latest_;
    TrackList& list_;
    Notices& notices_;
    std::shared_ptr<const Result> result_;
    std::uint64_t serial_ = 0, epoch_ = 0;
    bool with_density_ = false;  ///< Of the last job.
    double due_s_ = 0;
    std::map<int, Known> known_;  ///< The job's, while it runs.
    Job job_;
};

}  // namespace vs
