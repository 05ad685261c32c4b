// Taking an engine to another time.
#pragma once

#include <functional>

namespace vs {

class Engine;

/// Previews the moment nearest to `time_s`, after running through enough of the past for backgrounds, tracks and trails
/// to be as in playing. Gives up and returns false when `interrupted` says so. Live cameras cannot go back, so it runs
/// them up to that time, for a minute at most.
bool seek(Engine& engine, double time_s, const std::function<bool()>& interrupted = {});
/// The same at once, with the backgrounds as they are and no trails.
void skip_to(Engine& engine, double time_s);
/// Goes to as long before `time_s` as backgrounds and tracks need to be, by then, as in a run from the start.
void jump_ahead_of(Engine& engine, double time_s);
/// The next step computes the first moment.
void rewind(Engine& engine);

}  // namespace vs
