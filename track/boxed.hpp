#pragma once

#include <memory>
#include <utility>

namespace vs {

/// A value that is kept on the heap, so that it is cheap to move, and a header need not define it. It copies as the
/// value does.
template <class Value>
class Boxed {
public:
    Boxed() : value_(std::make_unique<Value>()) {}
    explicit Boxed(Value value) : value_(std::make_unique<Value>(std::move(value))) {}
    Boxed(const Boxed& other) : Boxed(*other) {}
    Boxed(Boxed&& other) noexcept = default;
    Boxed& operator=(const Boxed& other) {
        if (this == &other) return *this;
        if (value_)
            *value_ = *other;
        else
            value_ = std::make_unique<Value>(*other);
        return *this;
    }
    Boxed& operator=(Boxed&& other) noexcept = default;
    ~Boxed() = default;

    [[nodiscard]] Value& operator*() { return *value_; }
    [[nodiscard]] const Value& operator*() const { return *value_; }
    [[nodiscard]] Value* operator->() { return value_.get(); }
    [[nodiscard]] const Value* operator->() const { return value_.get(); }

private:
    std::unique_ptr<Value> value_;  ///< Null only once it has been moved from.
};

}  // namespace vs
