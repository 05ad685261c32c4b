#pragma once

#include "bench/bench.hpp"
#include "engine/backends.hpp"

namespace vs {

/// The benchmark's case `wall`: the whole window at 4K, without a screen, with every camera's picture in the middle.
/// Throws an Error if it shows them wrongly.
bench::Result measure_wall(const BackendChoice& choice, const bench::Scale& scale);

}  // namespace vs
