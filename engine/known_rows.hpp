#pragma once

#include "core/results/moment.hpp"

namespace vs {

/// With this moment's, all `rows` up to that time have come.
inline double rows_known_until_s(const Moment& moment) {
    return moment.rows.empty() ? moment.time_s - longest_row_wait_s - 2 * same_moment_s : moment.rows.back().time_s;
}

}  // namespace vs
