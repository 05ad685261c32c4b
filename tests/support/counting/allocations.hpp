#pragma once

#include <cstddef>

namespace vs::test {

/// How often any thread of this program has called operator new.
std::size_t count_of_news();

}  // namespace vs::test
