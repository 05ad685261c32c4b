#include "io/live/connection/url.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace vs {
namespace {

constexpr std::string_view mark = "://";
constexpr std::size_t nowhere = std::string_view::npos;

/// No more is encoded than must be, as many cameras compare a path without decoding it.
std::string percent_encoded(std::string_view value, std::string_view reserved) {
    std::string text;
    for (const char letter : value) {
        const auto code = static_cast<unsigned char>(letter);
        const bool is_plain = code > ' ' && code < 0x7F && reserved.find(letter) == nowhere;
        text += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", code);
    }
    return text;
}

std::string value_of(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) throw Error("its address needs the environment variable {}, which is not set", name);
    return value;
}

}  // namespace

std::string percent_decoded(std::string_view text) {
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

std::size_t variable_length(std::string_view text) {
    constexpr const char* letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    if (!text.starts_with("${")) return 0;
    const std::size_t end = text.find_first_not_of(letters, 2);
    return end != nowhere && end > 2 && text[end] == '}' ? end + 1 : 0;
}

std::string Url::scheme_of(std::string_view address) {
    const std::size_t found = address.find(mark);
    std::string scheme = found == nowhere ? "" : lower_case(std::string(address.substr(0, found)));
    if (scheme.starts_with("tcp/") || scheme.starts_with("udp/")) scheme.resize(3);  // VLC's tcp/h264://
    return scheme;
}

Url Url::parse(std::string_view address) {
    if (const Url url{scheme_of(address)}; url.scheme != "rtsp" && url.scheme != "rtsps" && url.scheme != "http" &&
                                           url.scheme != "https" && !url.is_bare())
        throw Error("its source is an address whose scheme is not rtsp, rtsps, http, https, tcp, udp or srt");
    return split(address);
}

Url Url::split(std::string_view address) {
    Url url{scheme_of(address)};
    const std::string_view rest = address.substr(address.find(mark) + mark.size());
    std::string_view host = rest.substr(0, rest.find_first_of("/?#"));
    url.rest = rest.substr(host.size());
    if (const std::size_t at = host.rfind('@'); at != nowhere) {
        url.login = host.substr(0, at);
        host.remove_prefix(at + 1);
    }
    const std::size_t colon = host.find(':', host.starts_with('[') ? host.find(']') : 0);
    if (colon != nowhere) url.port = host.substr(colon + 1);
    host = host.substr(0, colon);
    url.host = host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
    // In user:12#secret@host, the user would be looked up as a host, and the rest of the password sent there.
    const bool is_cut_login = url.login.empty() && colon != nowhere && url.rest.find('@') != nowhere &&
                              url.host.find_first_of(".:") == nowhere && url.host != "localhost" && !url.is_bare();
    if (is_cut_login)
        throw Error(
            "its address is ambiguous; in a password, write / as %2F, ? as %3F and # as %23, and in a path, write @ as "
            "%40");
    if ((url.host.empty() && !url.is_bare()) || url.port.size() > 5 ||
        url.port.find_first_not_of("0123456789") != nowhere)
        throw Error("its address has no valid host and port; in a password, write / as %2F, ? as %3F and # as %23");
    if (std::ranges::any_of(address, [](unsigned char letter) { return letter < ' '; }))
        throw Error("its address holds a control character");
    // FFmpeg would cut off the rest, and the camera would refuse a password that is right.
    if (url.scheme.starts_with("rtsp") && url.login.size() > 127)
        throw Error("its user and password are longer than 127 characters, once they are percent-encoded");
    return url;
}

std::string Url::text() const {
    return fmt::format("{}://{}{}{}{}{}{}", scheme, login, login.empty() ? "" : "@",
                       host.find(':') == nowhere ? host : "[" + host + "]", port.empty() ? "" : ":", port, rest);
}

std::string with_variables(std::string_view written) {
    const std::size_t path = written.find_first_of("/?#", written.find(mark) + mark.size());
    const std::size_t login_end = written.substr(0, path).rfind('@');
    const std::size_t parameters = written.find('?');
    std::string address;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = written.find("${", done)) != nowhere;) {
        const std::size_t length = variable_length(written.substr(at));
        if (length == 0)
            throw Error("its address has a ${{ that does not begin a ${{NAME}}; in a password, write $ as %24");
        const std::string value = value_of(std::string(written.substr(at + 2, length - 3)));
        address += written.substr(done, at - done);
        if (login_end != nowhere && at < login_end) {
            address += percent_encoded(value, "%/?#@+[]");
        } else if (at < path) {
            address += value;
        } else {
            address += percent_encoded(value, at < parameters ? "%?#" : "%#&+;");
        }
        done = at + length;
    }
    return address.append(written.substr(done));
}

}  // namespace vs
