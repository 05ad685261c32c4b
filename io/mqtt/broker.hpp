#pragma once

#include <string>

#include "core/base/files.hpp"

namespace vs {

/// How to reach an MQTT broker. It holds the password itself, so it is never shown or kept.
struct Broker {
    std::string host;
    int port = 0;
    std::string user, password;  ///< Empty for none.
    bool has_tls = false;
    Path authority;    ///< A PEM file of the certificates to trust. Empty for the system's.
    std::string site;  ///< The start of every topic, without a slash at its end.

    /// From mqtt://USER:PASSWORD@HOST:PORT/SITE or mqtts://, with ${NAME} as in a camera's address. Throws an Error
    /// that quotes none of it.
    static Broker parse(std::string_view written, const Path& authority = {});

    /// Such as "the broker at 10.0.0.5:1883".
    [[nodiscard]] std::string name() const;
};

}  // namespace vs
