#pragma once

#include "calibrate/refinement.hpp"

namespace vs {

/// A line for each camera, which starts with its name.
std::vector<std::string> describe_changes(const Refinement& refinement, bool by_landmarks);

}  // namespace vs
