#pragma once

#include "core/base/files.hpp"
#include "core/pictures/picture.hpp"
#include "io/source/source.hpp"
#include "store/film.hpp"

namespace vs {

/// One of the film's frames, magnified, with its cameras side by side in rows of four.
Picture clip_frame(const Film& film, std::size_t frame);
/// As MP4, by the rule for files that are already there. `meanwhile` is told the share that is done, and may throw to
/// give up.
void export_clip(const Film& film, const Path& file, const Warn& tell,
                 const std::function<void(double)>& meanwhile = {});

}  // namespace vs
