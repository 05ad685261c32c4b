// What the program writes: tables, volumes and pictures.
#pragma once

#include "core/backend.hpp"
#include "core/detector.hpp"
#include "core/picture.hpp"
#include "core/track_log.hpp"
#include "io/files.hpp"

namespace vs {

class DetectionsCsv {
public:
    explicit DetectionsCsv(const Path& path);
    void add(double time_s, std::span<const Detection> detections);
    void commit() { file_.commit(); }

private:
    OutputFile file_;
};

class TracksCsv {
public:
    explicit TracksCsv(const Path& path);
    void add(const TrackPoint& point);
    void commit() { file_.commit(); }

private:
    OutputFile file_;
};

/// NumPy's format: float32, indexed [x][y][z].
void write_npy(OutputFile& file, Backend& backend, const Volume& volume);

/// Without the alpha channel.
void write_png(OutputFile& file, const Picture& picture);
void write_png(OutputFile& file, const MaskPicture& mask);

}  // namespace vs
