#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/keeping/stretch.hpp"
#include "store/store_writer.hpp"

namespace vs {

/// The store of a long recording whose stretches are analysed elsewhere, and come in any order. The store grows from
/// the start without a gap, as in any analysis. A stretch that comes early waits as a file in the folder STORE-parts.
class Archive {
public:
    static constexpr int most_stretches = 1'000'000;

    struct Options {
        std::optional<double> stretch_s;
        bool replaces = false;  ///< Otherwise it refuses a store whose analysis had another rig or other settings.
        Warn warn;
    };

    /// Holds the store until it ends. Throws an Error if the scene has no recording, or the store cannot take it.
    Archive(Scene scene, const Path& store, const Options& options);

    /// For analyse_stretch().
    [[nodiscard]] const std::string& signature() const { return signature_; }
    /// Its end is an estimate.
    [[nodiscard]] Stretch footage() const { return {plan_.start_s, plan_.expected_end_s + plan_.period_s}; }
    /// What is neither in the store nor waiting, in order of time.
    [[nodiscard]] std::vector<Stretch> missing();
    /// With the bytes of the file that analyse_stretch() has made.
    void take(Stretch stretch, std::string_view bytes);
    [[nodiscard]] TrackStore& store() { return writer_->store(); }
    /// Gives up the store. Nothing else may be called after it.
    void close() { writer_.reset(); }

private:
    [[nodiscard]] Path file_of(Stretch stretch) const;
    void discard(const Path& part) const;
    void find_waiting(const Warn& warn);
    void join_waiting();
    void join(TrackStore& part, Stretch stretch);

    AnalysisPlan plan_;
    Batch::Setup setup_;  ///< Its scene is null once it is stored.
    std::string signature_;
    double stretch_s_ = 0;
    std::unique_ptr<StoreWriter> writer_;
    Path folder_;
    std::vector<Stretch> waiting_;  ///< In order of their starts.
};

}  // namespace vs
