// What a report is made from. Rejected tracks are in none of it, but for their count.
#pragma once

#include "engine/tools/report.hpp"
#include "engine/tools/report/wording.hpp"
#include "scene/scene.hpp"

namespace vs::report {

/// How well the site was watched.
enum class Watch : std::uint8_t { watched, reduced, blinded, outage, idle };

struct Stretch {
    double start_s = 0, end_s = 0;
    Watch watch = Watch::idle;

    [[nodiscard]] double length_s() const { return end_s - start_s; }
    [[nodiscard]] bool is_watched() const { return watch <= Watch::reduced; }
};

/// A stored track without its note, as there may be very many.
struct Flight {
    /// How much the list of tracks has of it.
    enum class Listing : std::uint8_t { none, row, film };

    TrackSummary summary;
    double height_m = 0;  ///< The mean.
    glm::dvec3 first{0}, last{0};
    std::optional<double> utc_zero_s;
    std::string label;
    bool is_kept = false, has_note = false, has_entered = false;
    Listing listing = Listing::none;

    [[nodiscard]] double duration_s() const { return summary.end_s - summary.start_s; }
};

struct Survey {
    Survey(TrackStore& store, const ReportOptions& options);

    /// Null if it is rejected, of another time, or held back by the filter.
    [[nodiscard]] const Flight* flight(int id) const;
    [[nodiscard]] double watched_s() const;

    Scene scene;
    Calendar calendar;
    TrackQuery filter;
    Completeness completeness;
    TrackStore::Counts counts;
    int waiting_reviews = 0;
    bool is_excerpt = false;  ///< The store may hold other times too.
    double start_s = 0, end_s = 0;
    std::vector<Stretch> stretches;  ///< From the start to the end, without a gap.
    std::vector<Flight> flights;     ///< In order of id.
};

/// Its id, as a link if the report lists it.
std::string link_to(const Flight& flight);

}  // namespace vs::report
