// The one rule for the files that commands write: nothing that a person may have filmed or written is lost.
#pragma once

#include <functional>

#include "core/base/files.hpp"
#include "io/source/source.hpp"

namespace vs {

enum class Output : std::uint8_t {
    tracks,
    summary,
    detections,
    observations,
    volume,
    ray_volume,
    screenshot,
    video,
    heights,
    scene,
    store,
    report,
    other
};

/// Throws an Error if the file's extension promises another format than this kind of output has.
void check_output_name(const Path& file, Output kind);

/// Runs `write`, which replaces the file in one step. The program's tables, maps, reports, volumes and screenshots
/// simply replace their own kind. Whatever else was there is kept as set_aside() would name it, unless it is the same
/// as what takes its place.
void replace_output(const Path& file, Output kind, const std::function<void()>& write, const Warn& tell);

/// The same for a writer whose commit() replaces the file.
template <class Writer>
void commit_output(Writer& writer, const Path& file, Output kind, const Warn& tell) {
    const auto commit = [&] { writer.commit(); };
    replace_output(file, kind, commit, tell);
}

/// Moves a file that holds something to the first free NAME.1.EXT, NAME.2.EXT, ..., and tells where.
void set_aside(const Path& file, const Warn& tell);

}  // namespace vs
