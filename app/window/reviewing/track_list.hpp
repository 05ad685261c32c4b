#pragma once

#include "app/window/reviewing/time_scale.hpp"
#include "store/track_store.hpp"

namespace vs {

class Notices;
class PlayerState;

/// The tracks that the table lists: those of the scene's store, or those that have been played, which are only in
/// memory. It follows both as they grow. A store that fails is reported, and given up.
class TrackList {
public:
    enum class Source : std::uint8_t { stored, played };

    struct Row {
        StoredTrack track;
        std::vector<Approach> approaches;
    };

    /// What the store said when it was read last.
    struct Facts {
        TrackStore::Counts counts;
        Completeness completeness;
        std::vector<Effort> effort;
        std::vector<std::string> labels;
        std::vector<Zone> zones, own_zones;
        std::string method;
        std::optional<double> utc_zero_s;
    };

    TrackList(const PlayerState& latest, Notices& notices) : latest_(latest), notices_(notices) {}

    void take_opened();
    /// In place of the player's, until that has another.
    void use_store(const Path& file);
    /// At the start of a frame. While a track is selected, the stored tracks do not take over by themselves.
    void update(bool has_selection);
    /// At once, as after a review.
    void refresh();
    /// Whether update() has something to do.
    [[nodiscard]] bool has_news();

    /// Null for none.
    [[nodiscard]] TrackStore* store() { return store_.get(); }
    [[nodiscard]] const Facts& facts() const { return facts_; }
    /// Whether the store was opened in place of a scene.
    [[nodiscard]] bool is_opened() const { return is_opened_; }
    /// Whether the scene has a recording, in which time can be moved.
    [[nodiscard]] bool has_footage() const;
    /// Whether the stored tracks were found with the present rig and settings.
    [[nodiscard]] bool has_same_method() const { return facts_.method == method_; }
    /// Whether those have been changed since.
    [[nodiscard]] bool is_stale() const;

    [[nodiscard]] bool is_stored() const { return source_ == Source::stored; }
    void choose(Source source);
    /// A change shows with the next update().
    [[nodiscard]] TrackQuery& query() { return query_; }
    [[nodiscard]] bool is_filtered() const { return query_ != unfiltered(); }
    void clear_filter() { query_ = unfiltered(); }
    /// Finds the listed tracks in order of id, without the rejected unless only those are listed.
    [[nodiscard]] TrackQuery results_query() const;
    [[nodiscard]] const std::vector<int>& ids() const { return ids_; }
    /// Without the filter.
    [[nodiscard]] std::size_t total() const;
    /// Rises whenever the list has been read anew.
    [[nodiscard]] std::uint64_t serial() const { return serial_; }
    /// The store's, when it was read last.
    [[nodiscard]] std::uint64_t version() const { return read_version_.value_or(0); }
    /// Rises when an id may mean another track.
    [[nodiscard]] std::uint64_t epoch() const { return epoch_; }
    [[nodiscard]] const std::vector<Zone>& zones() const;
    [[nodiscard]] TimeScale time_scale() const;
    /// The list's time less the moment's, which differ when live cameras go on in an older store.
    [[nodiscard]] double offset_s() const;

    /// Nothing for a track that is not there.
    std::optional<Row> row(int id);
    std::optional<TrackRecord> record(int id);
    std::vector<Crop> crops(int id);
    /// Those that a track's crops are of, which ends at that time.
    std::vector<std::string> camera_names(double end_s);
    std::vector<TrackLife> lives(const TrackQuery& query);
    /// Whether the store has analysed that time.
    [[nodiscard]] bool covers(double time_s) const;
    /// The stored tracks that a view of that time shows, less the rejected.
    const std::vector<TrackRecord>& stored_around(double time_s);
    /// The id of the stored track that follows a played one; 0 for none.
    int stored_twin(const TrackRecord& played);

private:
    [[nodiscard]] TrackQuery unfiltered() const {
        return {.order = query_.order, .is_descending = query_.is_descending};
    }
    void guard(const std::function<void(TrackStore&)>& read);
    void note_method();
    void set_source(Source source);

    const PlayerState& latest_;
    Notices& notices_;
    Path players_file_;
    std::unique_ptr<TrackStore> store_;
    std::optional<std::uint64_t> read_version_;
    Facts facts_;
    bool is_opened_ = false;
    std::shared_ptr<const Scene> scene_;  ///< The one that has `method_`.
    std::string contents_of_sources_, method_;
    /// For an opened store: the last that went with its tracks, though its paths may differ from the store's.
    std::string fitting_method_;
    bool was_stale_ = false;

    Source source_ = Source::played;
    bool is_chosen_ = false;
    TrackQuery query_;
    std::optional<TrackQuery> listed_query_;
    std::uint64_t listed_showing_ = 0, records_epoch_ = 0, serial_ = 0, epoch_ = 0;
    double due_s_ = 0;
    std::vector<int> ids_;
    std::map<int, std::optional<Row>> rows_;
    std::vector<TrackRecord> around_;  ///< In order of id.
    std::optional<double> around_s_;   ///< It holds for some seconds from then.
};

}  // namespace vs
