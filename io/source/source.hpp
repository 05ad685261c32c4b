#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/pool.hpp"
#include "core/pictures/frame.hpp"
#include "core/results/source_info.hpp"

namespace vs {

/// Receives what the user should know, and that does not stop the work. May be called from any thread.
using Warn = std::function<void(const std::string&)>;

/// One camera's frames, in order of time. One thread uses it at a time.
class Source {
public:
    virtual ~Source() = default;

    [[nodiscard]] virtual const SourceInfo& info() const = 0;
    /// Null at the end. Throws an Error on a fault that ends the source.
    virtual FramePtr next() = 0;
    /// A lean source does what it can of next() without the memory for one more frame. It leaves faults to next().
    virtual void prepare() {}
    /// Makes next() go on from a frame at or before `time_s`.
    virtual void seek(double time_s) = 0;
};

}  // namespace vs
