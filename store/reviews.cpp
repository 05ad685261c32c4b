#include "store/reviews.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "store/file/schema.hpp"
#include "store/file/track_table.hpp"
#include "store/file/writer_lock.hpp"
#include "store/track_match.hpp"

namespace vs {
namespace {

/// Stores hold these numbers.
enum class Kind : std::uint8_t { verdict, label, note, join, split };

/// A step's `applied` is 0 while it waits for its track, 1 while it is in force, and this once it has been undone.
constexpr int undone = 2;
constexpr auto writing = sql::Transaction::Kind::write;

void check_length(const std::string& text, const char* what, std::size_t most) {
    if (text.size() > most) throw Error("a {} may have {} bytes, but this one has {}", what, most, text.size());
}

bool can_split(const StoredTrack& track, double time_s) {
    return track.summary.start_s < time_s - same_moment_s && track.summary.end_s >= time_s - same_moment_s;
}

const char* verb_of(std::size_t kind, std::size_t verdict) {
    constexpr std::array verdicts{"clearing", "keeping", "rejecting"};
    const std::array verbs{verdicts[verdict % verdicts.size()], "labelling", "annotating", "joining", "splitting"};
    return verbs[kind % verbs.size()];
}

}  // namespace

struct Reviews::Step {
    Kind kind = Kind::verdict;
    Judgement verdict = Judgement::none;
    std::string text;
    double time_s = 0;
    TrackOutline path, other_path;
    std::int64_t number = 0;

    [[nodiscard]] bool cuts() const { return kind == Kind::join || kind == Kind::split; }
};

StoredTrack Reviews::existing(int id) {
    std::optional<StoredTrack> track = store_.track(id);
    if (!track) throw Error("{} has no track {}", store_.file().string(), id);
    return std::move(*track);
}

void Reviews::remember(const Step& step, const StoredTrack& track) {
    database_.run("INSERT INTO reviewed VALUES (?, ?, ?, ?, ?, ?)", step.number, track.summary.id,
                  track.summary.start_s, track.verdict, track.label, track.note);
}

void Reviews::write_marks(const StoredTrack& track) {
    database_.run("UPDATE track SET verdict = ?, label = ?, note = ? WHERE id = ?", track.verdict, track.label,
                  track.note, track.summary.id);
}

int Reviews::apply(const Step& step, int id, int other, bool is_writer) {
    StoredTrack track = existing(id);
    remember(step, track);
    if (step.kind == Kind::verdict) track.verdict = step.verdict;
    if (step.kind == Kind::label) track.label = step.text;
    if (step.kind == Kind::note) track.note = step.text;
    if (step.kind == Kind::join) {
        const StoredTrack later = existing(other);
        remember(step, later);
        TrackTable(database_).move(other, -INFINITY, id);
        if (track.verdict == Judgement::none) track.verdict = later.verdict;
        if (track.label.empty()) track.label = later.label;
        track.note += (track.note.empty() || later.note.empty() ? "" : "\n") + later.note;
    }
    if (step.kind == Kind::split) {
        const auto last_spare =
            database_.value("SELECT max(id) FROM (SELECT max(id) AS id FROM track UNION SELECT max(id) FROM reviewed)");
        const bool is_numbering = !is_writer && WriterLock::is_held(store_.file());
        track.summary.id = is_numbering ? std::max(first_spare_id, static_cast<int>(last_spare.value_or(0)) + 1)
                                        : last_id(database_) + 1;
        track.note.clear();
        TrackTable(database_).move(id, step.time_s - same_moment_s, track.summary.id);
        remember(step, track);
    }
    write_marks(track);
    return track.summary.id;
}

int Reviews::make(Step step, int id, int other) {
    sql::Transaction change(database_, writing);
    database_.run("DELETE FROM review WHERE applied = ?", undone);
    step.path = TrackOutline(store_.points(id));
    step.other_path = TrackOutline(store_.points(other));
    database_.run("INSERT INTO review VALUES (NULL, ?, ?, ?, ?, ?, ?, 1)", step.kind, step.verdict, step.text,
                  step.time_s, step.path.bytes(), step.other_path.bytes());
    step.number = std::llround(database_.value("SELECT last_insert_rowid()").value_or(0));
    const int result = apply(step, id, other, false);
    change.commit();
    return result;
}

void Reviews::judge(int id, Judgement verdict) {
    make({Kind::verdict, verdict}, id);
}

void Reviews::label(int id, const std::string& label) {
    check_length(label, "label", most_label_bytes);
    make({.kind = Kind::label, .text = label}, id);
}

void Reviews::annotate(int id, const std::string& note) {
    check_length(note, "note", most_note_bytes);
    make({.kind = Kind::note, .text = note}, id);
}

int Reviews::join(int one, int other) {
    sql::Transaction change(database_, writing);
    TrackSummary first = existing(one).summary;
    TrackSummary second = existing(other).summary;
    if (second.start_s < first.start_s) std::swap(first, second);
    if (second.start_s <= first.end_s)
        throw Error("tracks {} and {} cannot be joined, as they overlap in time", one, other);
    make({Kind::join}, first.id, second.id);
    change.commit();
    return first.id;
}

int Reviews::split(int id, double time_s) {
    sql::Transaction change(database_, writing);
    if (!can_split(existing(id), time_s))
        throw Error("track {} cannot be split at {:.3f} s, as one part would have no point", id, time_s);
    const int later = make({.kind = Kind::split, .time_s = time_s}, id);
    change.commit();
    return later;
}

std::string Reviews::undoable() {
    sql::Rows rows = database_.query(
        "SELECT kind, review.verdict, id FROM reviewed JOIN review USING (number) "
        "WHERE number = (SELECT max(number) FROM reviewed) ORDER BY reviewed.rowid LIMIT 1");
    if (!rows.next()) return {};
    const auto kind = static_cast<std::size_t>(rows.whole());
    const auto verdict = static_cast<std::size_t>(rows.whole());
    return fmt::format("{} track {}", verb_of(kind, verdict), rows.number());
}

int Reviews::undo() {
    sql::Transaction change(database_, writing);
    const std::optional<double> number = database_.value("SELECT max(number) FROM reviewed");
    const auto kind =
        static_cast<Kind>(database_.value("SELECT kind FROM review WHERE number = ?", number).value_or(0));
    std::vector<StoredTrack> before;
    for (sql::Rows rows = database_.query(
             "SELECT id, start, verdict, label, note FROM reviewed WHERE number = ? ORDER BY rowid", number);
         rows.next();) {
        before.push_back({.summary = {rows.number(), rows.real()},
                          .verdict = static_cast<Judgement>(rows.number()),
                          .label = rows.text(),
                          .note = rows.text()});
    }
    if (before.empty()) return 0;
    const TrackSummary& first = before.front().summary;
    const TrackSummary& second = before.back().summary;
    if (kind == Kind::join && before.size() == 2) TrackTable(database_).move(first.id, second.start_s, second.id);
    if (kind == Kind::split && before.size() == 2) TrackTable(database_).move(second.id, -INFINITY, first.id);
    for (const StoredTrack& track : before) {
        // Only what the step has changed, as an older one may have found the track since.
        StoredTrack now = kind == Kind::join ? track : store_.track(track.summary.id).value_or(track);
        if (kind == Kind::verdict) now.verdict = track.verdict;
        if (kind == Kind::label) now.label = track.label;
        if (kind == Kind::note) now.note = track.note;
        write_marks(now);
    }
    database_.run("DELETE FROM reviewed WHERE number = ?", number);
    database_.run("UPDATE review SET applied = ? WHERE number = ?", undone, number);
    change.commit();
    return first.id;
}

std::vector<Reviews::Step> Reviews::steps_where(std::string_view condition) {
    std::vector<Step> steps;
    for (sql::Rows rows = database_.query(
             fmt::format("SELECT kind, verdict, text, time, path, other_path, number FROM review WHERE {}", condition));
         rows.next();) {
        steps.push_back({static_cast<Kind>(rows.number()), static_cast<Judgement>(rows.number()), rows.text(),
                         rows.real(), TrackOutline(rows.bytes()), TrackOutline(rows.bytes()), rows.whole()});
    }
    return steps;
}

double Reviews::longest_life_s() {
    return database_.value("SELECT max(end - start) FROM track").value_or(0);
}

std::string Reviews::redoable() {
    const std::vector<Step> next = steps_where(fmt::format("applied = {} ORDER BY number LIMIT 1", undone));
    if (next.empty()) return {};
    return fmt::format("{} a track",
                       verb_of(static_cast<std::size_t>(next[0].kind), static_cast<std::size_t>(next[0].verdict)));
}

int Reviews::redo() {
    sql::Transaction change(database_, writing);
    const std::vector<Step> next = steps_where(fmt::format("applied = {} ORDER BY number LIMIT 1", undone));
    if (next.empty()) return 0;
    const int id = reapply(next[0], longest_life_s(), false);
    database_.run(id != 0 ? "UPDATE review SET applied = 1 WHERE number = ?" : "DELETE FROM review WHERE number = ?",
                  next[0].number);
    change.commit();
    return id;
}

int Reviews::waiting() {
    return static_cast<int>(database_.value("SELECT count(*) FROM review WHERE NOT applied").value_or(0));
}

void Reviews::detach(int id) {
    // With those of the tracks that were joined to it.
    for (std::vector<int> ids{id}; !ids.empty();) {
        const int one = ids.back();
        ids.pop_back();
        for (sql::Rows rows = database_.query("SELECT id FROM reviewed WHERE id NOT IN (SELECT id FROM track) AND "
                                              "number IN (SELECT number FROM reviewed WHERE id = ?1) AND id != ?1",
                                              one);
             rows.next();)
            ids.push_back(rows.number());
        database_.run("UPDATE review SET applied = 0 WHERE number IN (SELECT number FROM reviewed WHERE id = ?)", one);
        database_.run("DELETE FROM reviewed WHERE number IN (SELECT number FROM reviewed WHERE id = ?)", one);
    }
}

/// Returns the id of a track that it was applied to, or 0.
int Reviews::reapply(const Step& step, double longest_s, bool is_writer) {
    // What was false as a short piece says nothing of a long track that passes there now.
    constexpr double least_rejected_share = 1.0 / 3;
    const std::vector<TrackOutline::Match> matches = step.path.find_in(store_, longest_s);
    if (step.kind == Kind::join) {
        const std::vector<TrackOutline::Match> others = step.other_path.find_in(store_, longest_s);
        if (matches.empty() || others.empty()) return 0;
        const int id = matches.back().id;
        const int other = others.front().id;
        return existing(id).summary.end_s < existing(other).summary.start_s ? apply(step, id, other, is_writer) : 0;
    }
    // Nor does a verdict that a rejection has overruled.
    const auto is_rejection = [&] {
        return step.verdict == Judgement::rejected ||
               (step.kind == Kind::verdict &&
                database_.value("SELECT 1 FROM review WHERE number > ? AND verdict = ? AND path = ? AND applied != ?",
                                step.number, Judgement::rejected, step.path.bytes(), undone));
    };
    int id = 0;
    for (const TrackOutline::Match& match : matches) {
        if (step.kind == Kind::split && !can_split(existing(match.id), step.time_s)) continue;
        if (is_writer && match.share < least_rejected_share && is_rejection()) continue;
        // The user may have had their say on the new track meanwhile.
        if (database_.value(
                "SELECT 1 FROM reviewed JOIN review USING (number) WHERE id = ? AND number > ? AND kind = ?", match.id,
                step.number, step.kind))
            continue;
        id = apply(step, match.id, 0, is_writer);
    }
    return id;
}

void Reviews::reattach(double until_s) {
    sql::Transaction change(database_, writing);
    const std::vector<Step> steps = steps_where("NOT applied ORDER BY number");
    double longest_s = steps.empty() ? 0 : longest_life_s();
    for (const Step& step : steps) {
        if (std::max(step.path.end_s(), step.other_path.end_s()) > until_s) {
            // Later steps may be about its parts.
            if (step.cuts()) until_s = std::min(until_s, step.path.start_s());
        } else if (reapply(step, longest_s, true) != 0) {
            if (step.kind == Kind::join) longest_s = longest_life_s();
            database_.run("UPDATE review SET applied = 1 WHERE number = ?", step.number);
        }
    }
    change.commit();
}

}  // namespace vs
