// What `process` writes.
#pragma once

#include "engine/announcing/announcer.hpp"
#include "engine/engine.hpp"
#include "engine/tools/summary_csv.hpp"
#include "io/export/csv.hpp"
#include "io/points/observations_writer.hpp"

namespace vs {

struct ResultNames {
    std::vector<std::string> tracks;
    std::optional<std::string> summary, detections, volume;
    std::optional<std::string> observations;  ///< A folder.
    std::optional<Path> store;
    std::optional<Broker> broker;

    /// Throws an Error if one of them may not be written for this scene.
    void check(const Scene& scene) const;
    /// Whether one of them is standard output, a pipe or a device, from which nothing can be taken back.
    [[nodiscard]] bool are_streamed() const;
};

/// The files and the messages of one run. From live cameras, rows are in their files as soon as they are known.
class Results {
public:
    /// Rows before `from_s` are left out.
    Results(Engine& engine, ResultNames names, double from_s);

    void add(const Moment& moment);
    /// For a live run, also while no moment comes.
    void flush(double now_s);
    void commit(const Engine& engine, Backend& backend);
    /// Comes last, as it may wait for the broker.
    void sign_off();
    void warn_of_missed_rows() const;
    [[nodiscard]] std::string describe(double elapsed_s) const;

private:
    void add(const TrackPoint& point);
    /// What each table holds, and how many of its rows a reader was too slow for.
    [[nodiscard]] std::array<std::pair<const char*, std::uint64_t>, 3> missed() const;

    ResultNames names_;
    bool is_live_, has_missed_ = false;
    double from_s_;
    std::optional<ObservationsWriter> observations_;  ///< First, as the others may lie in its folder.
    std::vector<std::unique_ptr<TracksWriter>> tracks_;
    std::optional<SummaryCsv> summary_;
    std::optional<DetectionsCsv> detections_;
    std::optional<OutputFile> volume_;
    std::optional<Announcer> announcer_;
    std::size_t moments_ = 0, found_ = 0;
    std::vector<bool> has_id_;
};

}  // namespace vs
