#pragma once

#include <vector>

namespace vs::panels {

/// The ImGuiKeyChord of everything that a key does anywhere in the window.
std::vector<int> bound_chords();

}  // namespace vs::panels
