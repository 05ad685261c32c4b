#pragma once

#include <memory>
#include <vector>

#include "core/results/rig_change.hpp"

namespace vs {

/// The changes of the rig as the window lists them. Footage that is played again gives the same ones again, and they
/// are listed once.
class ChangeLog {
public:
    /// Takes a moment's list, which may be null, and returns those that are new.
    std::vector<RigChange> take(const std::shared_ptr<const std::vector<RigChange>>& changes);
    /// The latest first.
    [[nodiscard]] const std::vector<RigChange>& listed() const { return listed_; }

private:
    std::shared_ptr<const std::vector<RigChange>> taken_;
    std::vector<RigChange> listed_;
};

}  // namespace vs
