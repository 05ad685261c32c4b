#include "app/window/reviewing/track_list.hpp"

#include <imgui.h>
#include <algorithm>
#include <utility>

#include "app/window/controls/notices.hpp"
#include "app/window/viewing/player_state.hpp"
#include "core/base/error.hpp"
#include "engine/keeping/store_choice.hpp"
#include "engine/keeping/stored_scene.hpp"
#include "store/record_query.hpp"
#include "store/track_ledger.hpp"
#include "store/track_match.hpp"

namespace vs {
namespace {

/// A list that grows is read again this often at most, and for no more than this share of the time.
constexpr double least_pause_s = 0.25, most_share = 0.05;
constexpr double around_span_s = 5;

const TrackRecord* record_among(std::span<const TrackRecord> records, int id) {
    const auto found = std::ranges::lower_bound(records, id, {}, &TrackRecord::id);
    return found != records.end() && found->id() == id ? &*found : nullptr;
}

}  // namespace

void TrackList::guard(const std::function<void(TrackStore&)>& read) {
    if (store_ && !notices_.attempt([&] { read(*store_); })) use_store({});
}

void TrackList::take_opened() {
    is_opened_ = is_from_store(*latest_.moment().scene);
    players_file_.clear();
    use_store(is_opened_ ? latest_.moment().scene->file : Path());
    query_ = {};
    is_chosen_ = was_stale_ = false;
    scene_.reset();
    method_.clear();
    fitting_method_.clear();
    ++epoch_;
}

void TrackList::use_store(const Path& file) {
    if (store_ && store_->file() == file) return;
    store_.reset();
    if (!file.empty()) notices_.attempt([&] { store_ = std::make_unique<TrackStore>(file); });
    set_source(Source::played);
    facts_ = {};
    read_version_.reset();
    listed_query_.reset();
    around_.clear();
}

void TrackList::note_method() {
    if (!store_ || !has_footage() || scene_ == latest_.moment().scene) return;
    const bool was_stale = is_stale();
    const std::shared_ptr<const Scene> before = std::exchange(scene_, latest_.moment().scene);
    const bool has_other_sources = !before || diff(*before, *scene_).cost == Cost::reopen;
    try {
        if (has_other_sources) contents_of_sources_ = contents_of_sources(*scene_);
        method_ = method_of(*scene_, contents_of_sources_);
    } catch (const Error&) {
        method_ = "unfit";  // a scene that is being edited may not be fit to save
    }
    // Footage that has been found again in another place gives the same tracks.
    if (!was_stale && has_other_sources) fitting_method_ = method_;
}

bool TrackList::has_footage() const {
    return latest_.has_sources() && !latest_.moment().is_live;
}

bool TrackList::is_stale() const {
    if (!has_footage() || facts_.method.empty() || has_same_method()) return false;
    return !is_opened_ || method_ != fitting_method_;
}

void TrackList::set_source(Source source) {
    if (std::exchange(source_, source) == source) return;
    ++epoch_;
    ids_.clear();
    rows_.clear();
    listed_query_.reset();
    if (source == Source::stored) return;
    query_.label.reset();
    query_.verdict.reset();
    query_.with_rejected = true;
}

void TrackList::choose(Source source) {
    is_chosen_ = true;
    set_source(store_ ? source : Source::played);
    refresh();
}

bool TrackList::has_news() {
    bool has_changed = false;
    guard([&](TrackStore& store) { has_changed = store.version() != read_version_; });
    return has_changed || listed_query_ != query_ || (!is_stored() && listed_showing_ != latest_.showing().serial);
}

void TrackList::update(bool has_selection) {
    if (const Path& file = latest_.status().store; !latest_.status().opening && file != players_file_)
        use_store(players_file_ = file);
    if (std::exchange(records_epoch_, latest_.moment().records_epoch) != records_epoch_ && !is_stored()) {
        ++epoch_;
        listed_query_.reset();
    }
    if (!ImGui::IsAnyItemActive()) note_method();
    if (store_ && !has_footage()) set_source(Source::stored);
    if (listed_query_ != query_ || (SystemClock().now_s() >= due_s_ && has_news())) refresh();

    if (has_same_method()) fitting_method_ = method_;
    // Whoever changes the rig or the settings wants to see what they find now.
    if (std::exchange(was_stale_, is_stale()) != was_stale_) is_chosen_ = false;
    if (store_ && has_footage() && !is_chosen_) {
        if (is_stale()) set_source(Source::played);
        const bool has_results = facts_.counts.tracks > 0 || !facts_.completeness.is_partial;
        if (!is_stale() && has_results && !has_selection) set_source(Source::stored);
    }
    if (!listed_query_) refresh();
}

void TrackList::refresh() {
    SystemClock clock;
    const double start_s = clock.now_s();
    guard([&](TrackStore& store) {
        const std::uint64_t version = store.version();
        const sql::Transaction instant = store.snapshot();
        if (std::exchange(read_version_, version) != version) {
            facts_ = {store.counts(), store.completeness(), store.effort(), store.labels(),
                      store.zones(),  store.own_zones(),    store.method(), store.utc_zero_s()};
            around_s_.reset();
        }
        if (query_.zone && std::ranges::count(zones(), *query_.zone, &Zone::name) == 0) query_.zone.reset();
        if (is_stored()) ids_ = store.find(query_);
    });
    if (!is_stored()) ids_ = find_records(latest_.moment().records, zones(), query_);
    listed_query_ = query_;
    listed_showing_ = latest_.showing().serial;
    rows_.clear();
    ++serial_;
    due_s_ = start_s + std::max(least_pause_s, (clock.now_s() - start_s) / most_share);
}

TrackQuery TrackList::results_query() const {
    TrackQuery query = query_;
    query.order = TrackQuery::Order::id;
    query.is_descending = false;
    query.with_rejected = query.verdict == Judgement::rejected;
    return query;
}

std::size_t TrackList::total() const {
    return is_stored() ? static_cast<std::size_t>(facts_.counts.tracks) : latest_.moment().records.size();
}

const std::vector<Zone>& TrackList::zones() const {
    return is_stored() ? facts_.zones : latest_.moment().scene->zones;
}

TimeScale TrackList::time_scale() const {
    if (!is_stored() || has_footage()) return latest_.time_scale();
    const Completeness& stored = facts_.completeness;
    return TimeScale::of(latest_.time_style(), facts_.utc_zero_s ? facts_.utc_zero_s : latest_.moment().utc_zero_s,
                         {stored.start_s, stored.end_s}, stored.is_live);
}

double TrackList::offset_s() const {
    const Moment& now = latest_.moment();
    return is_stored() && now.is_live && now.utc_zero_s && facts_.utc_zero_s ? *now.utc_zero_s - *facts_.utc_zero_s : 0;
}

std::optional<TrackList::Row> TrackList::row(int id) {
    if (const auto known = rows_.find(id); known != rows_.end()) return known->second;
    std::optional<Row> found;
    if (is_stored()) {
        guard([&](TrackStore& store) {
            if (std::optional<StoredTrack> track = store.track(id)) found = {std::move(*track), store.approaches(id)};
        });
    } else if (const TrackRecord* played = record_among(latest_.moment().records, id)) {
        found = {summary_of(*played), approaches_of(*played, zones())};
    }
    return rows_[id] = found;
}

std::optional<TrackRecord> TrackList::record(int id) {
    if (!is_stored()) {
        const TrackRecord* played = record_among(latest_.moment().records, id);
        return played != nullptr ? std::optional(*played) : std::nullopt;
    }
    std::vector<TrackPoint> points;
    guard([&](TrackStore& store) { points = store.points(id); });
    return points.empty() ? std::nullopt : std::optional(TrackRecord(id, points));
}

std::vector<TrackLife> TrackList::lives(const TrackQuery& query) {
    std::vector<TrackLife> all;
    if (is_stored()) {
        guard([&](TrackStore& store) { all = store.lives(query); });
        return all;
    }
    const std::vector<TrackRecord>& records = latest_.moment().records;
    for (const int id : find_records(records, zones(), query)) {
        const TrackRecord& played = *record_among(records, id);
        all.push_back({id, played.start_s(), played.end_s()});
    }
    return all;
}

std::vector<Crop> TrackList::crops(int id) {
    std::vector<Crop> all;
    if (is_stored()) guard([&](TrackStore& store) { all = store.crops(id); });
    return all;
}

std::vector<std::string> TrackList::camera_names(double end_s) {
    std::vector<std::string> names;
    if (is_stored() && (facts_.completeness.is_live || is_stale())) {
        guard([&](TrackStore& store) { names = store.camera_names(end_s); });
        return names;
    }
    for (const SceneCamera& camera : latest_.moment().scene->cameras) names.push_back(camera.name);
    return names;
}

bool TrackList::covers(double time_s) const {
    const auto next = std::ranges::upper_bound(facts_.effort, time_s, {}, &Effort::end_s);
    return next != facts_.effort.end() && next->start_s < time_s + same_moment_s;
}

const std::vector<TrackRecord>& TrackList::stored_around(double time_s) {
    if (around_s_ && time_s >= *around_s_ && time_s <= *around_s_ + around_span_s) return around_;
    const double from_s = time_s - 1;
    std::vector<TrackRecord> records;
    const TrackQuery query{.time_s = {from_s - track_trail_s, from_s + around_span_s}, .with_rejected = false};
    guard([&](TrackStore& store) {
        store.for_each_track(query, [&](const StoredTrack& track) {
            const TrackSummary& sum = track.summary;
            const TrackRecord* known = record_among(around_, sum.id);
            if (known != nullptr && std::ssize(known->points()) == sum.points && known->start_s() == sum.start_s &&
                known->points().back().position == track.last) {
                records.push_back(*known);
            } else if (records.size() < TrackLedger::Limits().tracks) {
                if (const std::vector<TrackPoint> points = store.points(sum.id); !points.empty())
                    records.emplace_back(sum.id, points);
            }
        });
    });
    around_s_ = from_s;
    return around_ = std::move(records);
}

int TrackList::stored_twin(const TrackRecord& played) {
    int twin = 0;
    guard([&](TrackStore& store) {
        if (latest_.moment().is_live) {
            twin = store.track(played.id()) ? played.id() : 0;
            return;
        }
        const double longest_s = facts_.completeness.end_s - facts_.completeness.start_s;
        const std::vector<TrackOutline::Match> matches = TrackOutline(played.points()).find_in(store, longest_s);
        if (!matches.empty()) twin = std::ranges::max(matches, {}, &TrackOutline::Match::points).id;
    });
    return twin;
}

}  // namespace vs
