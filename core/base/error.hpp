#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include <fmt/core.h>

namespace vs {

/// A fault in the input or the machine, worded for the user. A broken invariant is a std::logic_error instead.
class Error : public std::runtime_error {
public:
    template <class... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Runs `work`, and puts "context: " before the message of an Error that it throws.
template <class Work>
decltype(auto) with_context(const std::string& context, Work&& work) {
    try {
        return std::forward<Work>(work)();
    } catch (const Error& error) {
        if (context.empty()) throw;
        throw Error("{}: {}", context, error.what());
    }
}

}  // namespace vs
