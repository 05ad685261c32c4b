// What the tests on simulated cameras and those on real servers both ask of tracks and recordings.
#pragma once

#include "io/source/source.hpp"
#include "tests/accuracy/ball.hpp"
#include "tests/accuracy/score.hpp"

namespace vs::test {

/// The tracks in a CSV, with their `utc` minus `epoch_s` for their time.
Paths paths_by_utc(const std::string& csv, double epoch_s);

class LiveSite : public BallSite {
protected:
    explicit LiveSite(double its_epoch_s) : epoch_s(its_epoch_s) {}

    /// Whether there are at least `rows` rows from `from_s` on, most within half a frame's way of the ball.
    [[nodiscard]] testing::AssertionResult follows_ball(const Paths& paths, std::size_t rows,
                                                        double from_s = -INFINITY) const;

    /// What `process` finds in the recording, of which it must not warn.
    [[nodiscard]] Paths replayed_paths() const;
    [[nodiscard]] std::unique_ptr<Source> replay(std::size_t camera) const;
    /// The times of its recorded frames, from the epoch.
    [[nodiscard]] std::vector<double> times(std::size_t camera) const;
    [[nodiscard]] std::vector<Path> segments(const std::string& camera) const;
    /// A checksum of each picture, as the ffmpeg program decodes it.
    [[nodiscard]] std::string checksums(const Path& video) const;

    double epoch_s;                             ///< A Unix time at which the clips start.
    Path folder = scratch / "é night" / "one";  ///< Of the recording.
};

}  // namespace vs::test
