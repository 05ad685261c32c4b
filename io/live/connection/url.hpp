#pragma once

#include <string>
#include <string_view>

namespace vs {

/// A stream's address, ready to connect to. It holds the secrets themselves, so it is never shown or kept.
struct Url {
    std::string scheme;  ///< For a stream, rtsp, rtsps, http, https, tcp, udp or srt.
    std::string login;   ///< user:password, percent-encoded. Empty for none.
    std::string host;    ///< Without the brackets of IPv6. Only a bare address may have none.
    std::string port;    ///< Empty for that of the scheme.
    std::string rest;    ///< The path and the parameters.

    /// Throws an Error, which quotes none of it, if it is no address of a stream.
    static Url parse(std::string_view address);
    /// The same for any scheme. It must have one.
    static Url split(std::string_view address);
    /// In lower case. Empty for none.
    static std::string scheme_of(std::string_view address);

    [[nodiscard]] std::string text() const;
    /// Whether it is for a BareAddress.
    [[nodiscard]] bool is_bare() const { return scheme == "tcp" || scheme == "udp" || scheme == "srt"; }
};

/// What is not an escape stays as it is, and so does %00.
std::string percent_decoded(std::string_view text);
/// The length of the ${NAME} that `text` starts with, or 0.
std::size_t variable_length(std::string_view text);

/// With the value of that environment variable for each ${NAME}, encoded as its place in the address requires.
/// Throws an Error if one is not set.
std::string with_variables(std::string_view written);

}  // namespace vs
