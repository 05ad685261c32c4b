// Properties, checked by RapidCheck on the same cases in every run.
#pragma once

#include <sstream>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "core/base/hd.hpp"

namespace vs::test {

template <class Property>
void for_all(Property property) {
    const auto result = rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata(),
                                                  rc::detail::TestParams{.seed = 1, .maxSuccess = 300});
    if (result.template is<rc::detail::SuccessResult>()) return;
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    ADD_FAILURE() << message.str();
}

// These draw values inside a property.

inline int any_int(int low, int high) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

inline double any_between(double low, double high) {
    constexpr int steps = 1'000'003;
    return low + (high - low) * any_int(0, steps) / steps;
}

inline glm::dvec3 any_in_cube(double half) {
    return {any_between(-half, half), any_between(-half, half), any_between(-half, half)};
}

}  // namespace vs::test
