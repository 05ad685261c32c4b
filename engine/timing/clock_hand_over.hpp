#pragma once

#include "engine/stages/processor.hpp"
#include "engine/timing/aligner.hpp"

namespace vs {

/// The tracker allows for a small delay of a camera's frames. Where the follower's has grown to whole frames, this
/// has the aligner choose other frames instead.
void hand_over_delays(Processor& processor, Aligner& aligner);

}  // namespace vs
