#pragma once

#include "core/backend/backend.hpp"

namespace vs::cpu {

std::unique_ptr<Backend> make_backend();

}  // namespace vs::cpu
