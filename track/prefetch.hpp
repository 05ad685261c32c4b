// A crowd's spots and tracks outgrow the caches. Asking for them early lets the waits for them overlap.
#pragma once

#include <cstddef>

namespace vs {

template <class Item>
void prefetch(const Item* items, std::size_t count = 1) {
    constexpr std::size_t line = 64;
    const auto* bytes = reinterpret_cast<const char*>(items);
    const std::size_t size = count * sizeof(Item);
    for (std::size_t at = 0; at < size; at += line) __builtin_prefetch(bytes + at);
    if (size > 0) __builtin_prefetch(bytes + size - 1);
}

}  // namespace vs
