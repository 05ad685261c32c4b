#pragma once

#include "bench/store/store_bench.hpp"
#include "engine/backends.hpp"

namespace vs {

/// Times the window's own frames, without a screen, on a store that bench::make_store() has made. Throws an Error if
/// what it lists is wrong.
void measure_window(const BackendChoice& choice, const Path& file, int tracks, const bench::TellFigure& tell);

}  // namespace vs
