// What the program writes: tables, volumes and pictures.
#pragma once

#include "core/backend.hpp"
#include "core/detector.hpp"
#include "core/picture.hpp"
#include "io/tracks.hpp"

namespace vs {

class DetectionsCsv {
public:
    explicit DetectionsCsv(const Path& path);
    void add(double time_s, std::span<const Detection> detections);
    void commit() { file_.commit(); }

private:
    OutputFile file_;
};

class TracksCsv : public TracksWriter {
public:
    explicit TracksCsv(const Path& path, const TracksOptions& options = {});
    void add(const TrackPoint& point) override;
    void flush(double /*time_s*/) override { file_.commit(); }
    void commit() override { file_.commit(); }

private:
    OutputFile file_;
    TracksOptions options_;
};

/// NumPy's format: float32, indexed [x][y][z].
void write_npy(OutputFile& file, Backend& backend, const Volume& volume);

/// Without the alpha channel.
void write_png(OutputFile& file, const Picture& picture);
void write_png(OutputFile& file, const MaskPicture& mask);

}  // namespace vs
