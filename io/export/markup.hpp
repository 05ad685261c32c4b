#pragma once

#include <string>
#include <string_view>

namespace vs {

/// A person's text for HTML or XML, between tags or in a quoted attribute. What neither can hold, such as a control
/// character or broken UTF-8, becomes U+FFFD.
std::string markup_text(std::string_view text);

}  // namespace vs
