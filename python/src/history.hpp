#pragma once

#include <vector>

#include "io/source/spool.hpp"

namespace vs::python {

/// The rows of a run that may last all night, in flat memory.
template <class Row>
class History {
public:
    explicit History(Warn warn)
        : spool_(most_in_memory, [warn = std::move(warn)](const std::string& why) {
              warn("the history stays in memory, as " + why + ", or pass history=False");
          }) {}

    void add(const std::vector<Row>& rows) { spool_.add(std::as_bytes(std::span(rows))); }
    [[nodiscard]] std::vector<Row> all() const {
        std::vector<Row> rows(spool_.size() / sizeof(Row));
        spool_.read(0, std::as_writable_bytes(std::span(rows)));
        return rows;
    }
    void clear() { spool_.clear(); }

private:
    static constexpr std::size_t most_in_memory = std::size_t{64} << 10U;

    Spool spool_;
};

}  // namespace vs::python
