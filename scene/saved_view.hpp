#pragma once

#include <string>

#include "core/window_layout.hpp"

namespace vs {

/// A way of looking at a scene, which its file keeps under a name.
struct SavedView {
    std::string name;
    WindowLayout layout;
    bool operator==(const SavedView&) const = default;
};

}  // namespace vs
