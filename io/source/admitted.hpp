#pragma once

#include "io/source/source.hpp"

namespace vs {

class Inlet;

/// The same frames, in the GPU's memory: each is sent there by the thread that asks for it. With a null inlet, the
/// source itself. Frames with points stay on the host.
std::unique_ptr<Source> admitted(std::unique_ptr<Source> source, std::shared_ptr<Inlet> inlet);

}  // namespace vs
