#pragma once

#include <functional>

#include "core/backend/backend.hpp"

namespace vs::cpu {

std::unique_ptr<Backend> make_backend();
/// Runs `work`, whose loops then use at most this many threads.
void with_threads(int threads, const std::function<void()>& work);

}  // namespace vs::cpu
