#include "io/mqtt/broker.hpp"

#include <mosquitto.h>

#include "core/base/error.hpp"
#include "io/live/connection/url.hpp"

namespace vs {
namespace {

constexpr std::size_t longest_address = 8192;
constexpr int plain_port = 1883, tls_port = 8883, highest_port = 65'535;

bool is_text(const std::string& text) {
    return mosquitto_validate_utf8(text.c_str(), static_cast<int>(text.size())) == MOSQ_ERR_SUCCESS;
}

std::string site_in(std::string_view path) {
    if (path.find_first_of("?#@") != std::string_view::npos)
        throw Error("its address has ?, # or @ after the host; in a password, write / as %2F, ? as %3F and # as %23");
    std::string site = percent_decoded(path);
    site.erase(site.find_last_not_of('/') + 1);
    if (site.empty()) throw Error("its address must end in a name for the site, with which each topic starts");
    site.erase(0, 1);
    if (site.starts_with('$') || site.find_first_of("+#") != std::string::npos || !is_text(site))
        throw Error("the site's name must be UTF-8 text without + and #, and must not start with $");
    return site;
}

}  // namespace

Broker Broker::parse(std::string_view written, const Path& authority) {
    const std::string address = with_variables(written);
    if (address.size() > longest_address) throw Error("its address is longer than {} bytes", longest_address);
    const std::string scheme = Url::scheme_of(address);
    if (scheme != "mqtt" && scheme != "mqtts") throw Error("its address must have the scheme mqtt or mqtts");
    const Url url = Url::split(address);
    Broker broker{.host = url.host, .has_tls = scheme == "mqtts", .authority = authority, .site = site_in(url.rest)};
    broker.port = url.port.empty() ? (broker.has_tls ? tls_port : plain_port) : std::stoi(url.port);
    if (broker.port < 1 || broker.port > highest_port) throw Error("its port is not from 1 to {}", highest_port);
    const std::size_t colon = url.login.find(':');
    broker.user = percent_decoded(url.login.substr(0, colon));
    if (colon != std::string::npos) broker.password = percent_decoded(url.login.substr(colon + 1));
    if (!is_text(broker.user) || (broker.user.empty() && !broker.password.empty()))
        throw Error("its login needs a user, whose name is UTF-8 text");
    if (authority.empty()) return broker;
    if (!broker.has_tls) throw Error("a certificate is of no use without TLS; give the scheme mqtts");
    if (read_file(authority, std::size_t{4} << 20U).find("-----BEGIN CERTIFICATE") == std::string::npos)
        throw Error("cannot read {}: it holds no certificate in PEM form", authority.string());
    return broker;
}

std::string Broker::name() const {
    return fmt::format("the broker at {}:{}", host.find(':') == std::string::npos ? host : "[" + host + "]", port);
}

}  // namespace vs
