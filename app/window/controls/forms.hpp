#pragma once

#include <functional>
#include <optional>
#include <string>

namespace vs {

/// The form that is open in the middle of the window, if any.
class Forms {
public:
    struct Form {
        std::string title;
        std::function<bool()> draw;  ///< Returns whether it has been answered.
        float width = 480;
    };

    /// In place of any that is open.
    void ask(Form form);
    void close() { open_.reset(); }
    [[nodiscard]] bool is_open() const { return open_.has_value(); }
    void draw();

private:
    std::optional<Form> open_;
};

}  // namespace vs
