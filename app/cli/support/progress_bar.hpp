#pragma once

#include "app/cli/support/terminal.hpp"
#include "engine/refine/refine.hpp"

namespace vs {

/// Shows a bar for as long as it exists, and throws after a signal to stop.
inline RefineProgress progress_bar() {
    return [bar = std::make_shared<Progress>()](double share, const std::string& /*stage*/) {
        throw_if_stopped();
        bar->show(share);
        return true;
    };
}

}  // namespace vs
