#include "engine/tools/report/survey.hpp"

#include <algorithm>
#include <tuple>

#include "core/base/error.hpp"
#include "store/reviews.hpp"

namespace vs::report {
namespace {

/// Beyond those with a film. A browser lays a much longer table out slowly, and nobody prints it.
constexpr std::size_t most_rows = 1000;
constexpr double longest_s = 100 * 365 * day_s;

int id_of(const Flight& flight) {
    return flight.summary.id;
}

std::vector<Stretch> stretches_of(std::span<const Effort> efforts, int cameras, double start_s, double end_s) {
    constexpr double least_gap_s = 1e-3;
    std::vector<Stretch> all;
    double reached_s = start_s;
    const auto go_on = [&](double to_s, Watch watch) {
        to_s = std::min(to_s, end_s);
        if (to_s <= reached_s) return;
        if (all.empty() || all.back().watch != watch) all.push_back({reached_s, to_s, watch});
        all.back().end_s = reached_s = to_s;
    };
    for (const Effort& effort : efforts) {
        if (effort.start_s > reached_s + least_gap_s) go_on(effort.start_s, Watch::idle);
        const bool would_do = effort.blinded > 0 && effort.cameras + effort.blinded >= std::min(cameras, 2);
        if (effort.is_watched)
            go_on(effort.end_s, effort.cameras < cameras ? Watch::reduced : Watch::watched);
        else
            go_on(effort.end_s, would_do ? Watch::blinded : Watch::outage);
    }
    if (end_s > reached_s + least_gap_s) go_on(end_s, Watch::idle);
    return all;
}

/// First what a person has taken an interest in, then the zones' visitors, and then the longest.
void choose_listed(std::vector<Flight>& flights, std::size_t most_filmed) {
    std::vector<Flight*> ranked;
    ranked.reserve(flights.size());
    for (Flight& flight : flights) ranked.push_back(&flight);
    std::ranges::sort(ranked, std::greater(), [](const Flight* flight) {
        return std::tuple(flight->is_kept || flight->has_note || !flight->label.empty(), flight->has_entered,
                          flight->summary.points, -flight->summary.id);
    });
    for (std::size_t rank = 0; rank < std::min(ranked.size(), most_filmed + most_rows); ++rank)
        ranked[rank]->listing = rank < most_filmed ? Flight::Listing::film : Flight::Listing::row;
}

}  // namespace

Survey::Survey(TrackStore& store, const ReportOptions& options)
    : scene(store.scene()),
      calendar(store.utc_zero_s(), options.utc_offset_h),
      filter(options.filter),
      completeness(store.completeness()),
      waiting_reviews(Reviews(store).waiting()),
      is_excerpt(options.from_s || options.to_s),
      start_s(completeness.start_s),
      end_s(completeness.end_s) {
    const std::vector<Effort> efforts = store.effort();
    if (completeness.is_live && !efforts.empty()) start_s = efforts.front().start_s;
    const double from_s = options.from_s.value_or(-INFINITY), to_s = options.to_s.value_or(INFINITY);
    filter.time_s = {};
    // The rejected are counted, whatever verdict is asked for.
    const TrackQuery query{{from_s, to_s}, filter.height_m, filter.speed, filter.span_m,
                           filter.zone,    filter.within_m, filter.label};
    store.for_each_track(query, [&](const StoredTrack& track) {
        if (track.summary.start_s < from_s || track.summary.start_s >= to_s) return;
        if (track.verdict != Judgement::rejected && track.verdict != filter.verdict.value_or(track.verdict)) return;
        ++counts.tracks;
        counts.points += track.summary.points;
        counts.kept += track.verdict == Judgement::kept ? 1 : 0;
        counts.rejected += track.verdict == Judgement::rejected ? 1 : 0;
        if (track.verdict == Judgement::rejected) return;
        flights.push_back({track.summary, track.height_mean_m, track.first, track.last, track.utc_zero_s, track.label,
                           track.verdict == Judgement::kept, !track.note.empty()});
        start_s = std::min(start_s, track.summary.start_s);
        end_s = std::max(end_s, track.summary.end_s);
    });
    // Live cameras could have run at any time, but footage has its bounds.
    start_s = completeness.is_live ? options.from_s.value_or(start_s) : std::max(start_s, from_s);
    end_s = completeness.is_live ? options.to_s.value_or(end_s) : std::min(end_s, to_s);
    if (is_excerpt && end_s <= start_s)
        throw Error("{}: it has nothing of the time that is asked for", store.file().string());
    if (!(end_s - start_s < longest_s && std::abs(start_s) < longest_s))
        throw Error("{}: a report cannot span more than a century", store.file().string());
    store.for_each_approach(false, [&](const Approach& approach) {
        const auto found = std::ranges::lower_bound(flights, approach.id, {}, id_of);
        if (found != flights.end() && id_of(*found) == approach.id && approach.distance_m == 0)
            found->has_entered = true;
    });
    choose_listed(flights, static_cast<std::size_t>(options.most_filmed));

    int cameras = static_cast<int>(std::ranges::count_if(scene.cameras, &SceneCamera::is_enabled));
    for (const Effort& effort : efforts) cameras = std::max(cameras, effort.cameras + effort.blinded);
    stretches = stretches_of(efforts, cameras, start_s, end_s);
}

const Flight* Survey::flight(int id) const {
    const auto found = std::ranges::lower_bound(flights, id, {}, id_of);
    return found != flights.end() && found->summary.id == id ? &*found : nullptr;
}

double Survey::watched_s() const {
    double sum_s = 0;
    for (const Stretch& stretch : stretches) sum_s += stretch.is_watched() ? stretch.length_s() : 0;
    return sum_s;
}

std::string link_to(const Flight& flight) {
    const int id = flight.summary.id;
    return flight.listing == Flight::Listing::none ? std::to_string(id)
                                                   : fmt::format(R"(<a href="#track-{0}">{0}</a>)", id);
}

}  // namespace vs::report
