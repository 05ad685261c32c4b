#include "app/window/editing/address.hpp"

#include <cctype>
#include <charconv>

#include <fmt/core.h>

#include "scene/address.hpp"

namespace vs {
namespace {

constexpr std::string_view mark = "://";

std::string encoded(const std::string& text) {
    std::string safe;
    for (const unsigned char letter : text) {
        const bool is_plain = std::isalnum(letter) != 0 || std::string_view("-._~").find(letter) != std::string::npos;
        safe += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", letter);
    }
    return safe;
}

std::string decoded(std::string_view text) {
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char* digits = text.data() + at + 1;
        unsigned char code = 0;
        const bool is_escape = text[at] == '%' && at + 2 < text.size() &&
                               std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2 && code != 0;
        plain += is_escape ? static_cast<char>(code) : text[at];
        at += is_escape ? 2 : 0;
    }
    return plain;
}

}  // namespace

Address Address::parse(std::string written) {
    written.erase(written.find_last_not_of(' ') + 1);
    written.erase(0, written.find_first_not_of(' '));
    const std::size_t scheme = written.find(mark);
    if (scheme == std::string::npos) return {written};
    const std::size_t first = scheme + mark.size();
    const std::size_t at = written.rfind('@', written.find_first_of("/?#", first));
    if (at == std::string::npos || at < first) return {written};
    const std::string secret = written.substr(first, at - first);
    const std::size_t colon = secret.find(':');
    return {written.erase(first, at + 1 - first), decoded(secret.substr(0, colon)),
            colon == std::string::npos ? "" : decoded(secret.substr(colon + 1))};
}

bool Address::may_hold_secret(std::string_view typed) {
    if (hide_passwords(typed) != typed) return true;
    const std::size_t scheme = typed.find(mark);
    if (scheme == std::string::npos) return false;
    std::string_view host = typed.substr(scheme + mark.size());
    host = host.substr(0, host.find('/'));
    const std::size_t colon = host.find(':', host.starts_with('[') ? host.find(']') : 0);
    return colon != std::string::npos && host.find_first_not_of("0123456789", colon + 1) != std::string::npos;
}

std::string Address::written() const {
    std::string whole = place;
    const std::size_t scheme = place.find(mark);
    if (scheme == std::string::npos || (user.empty() && password.empty())) return whole;
    return whole.insert(scheme + mark.size(), encoded(user) + (password.empty() ? "" : ":") + encoded(password) + "@");
}

}  // namespace vs
