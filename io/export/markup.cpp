#include "io/export/markup.hpp"

#include <fmt/format.h>
#include <unicode/utf8.h>

namespace vs {

std::string markup_text(std::string_view text) {
    // Google Earth fills in $[NAME], and a parser would drop a carriage return.
    constexpr std::string_view special = "&<>\"'$\r";
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
    std::string safe;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t start = at;
        UChar32 code = 0;
        U8_NEXT(bytes, at, text.size(), code);
        if (special.find(text[start]) != std::string_view::npos) {
            safe += fmt::format("&#{};", code);
        } else if ((code < ' ' && code != '\t' && code != '\n') || code == 0xFFFE || code == 0xFFFF) {
            safe += "\uFFFD";
        } else {
            safe += text.substr(start, at - start);
        }
    }
    return safe;
}

}  // namespace vs
