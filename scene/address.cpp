#include "scene/address.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "scene/scene.hpp"

namespace vs {
namespace {

/// `rest` is what follows an address's "://".
std::string without_secrets(std::string_view rest) {
    std::string shown;
    if (const std::size_t at = rest.rfind('@'); at != std::string_view::npos) {
        // The @ may then as well be part of a token as the end of a password.
        if (rest.find_first_of("?=") < at) return "***";
        shown = "***";
        rest.remove_prefix(at);
    }
    // Some cameras take their password as a parameter in the path.
    const std::size_t parameters = rest.find_first_of("?=&;#");
    shown += rest.substr(0, parameters);
    return parameters == std::string_view::npos ? shown : shown + rest[parameters] + "***";
}

bool names_scheme(std::string_view word) {
    const std::string lower = lower_case(std::string(word));
    return lower.find("rtsp") != std::string::npos || lower.find("http") != std::string::npos;
}

/// A mistyped address is taken for a path: rtsp:/user:password@host.
std::string without_logins(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        std::string_view word = text.substr(0, std::min(text.find(' '), text.size() - 1) + 1);
        const std::size_t colon = word.find(':');
        // Its password may hold spaces.
        if (const std::size_t last = text.rfind('@'); last != std::string_view::npos && last >= word.size() &&
                                                      colon < word.size() - 2 && names_scheme(word.substr(0, colon)))
            word = text.substr(0, last + 1);
        const std::size_t at = word.rfind('@');
        if (at != std::string_view::npos && colon < at) {
            shown.append(word.substr(0, colon)).append(":***").append(word.substr(at));
        } else {
            shown += word;
        }
        text.remove_prefix(word.size());
    }
    return shown;
}

}  // namespace

std::string hide_passwords(std::string_view text) {
    constexpr std::string_view mark = "://";
    std::string shown;
    for (std::size_t found = 0; (found = text.find(mark)) != std::string_view::npos;) {
        shown += without_logins(text.substr(0, found)).append(mark);
        text.remove_prefix(found + mark.size());
        // A password may hold spaces, so the address reaches at least to the last @.
        const std::size_t at = text.rfind('@');
        const std::size_t end = std::min(text.find_first_of(" \n", at == std::string_view::npos ? 0 : at), text.size());
        shown += without_secrets(text.substr(0, end));
        text.remove_prefix(end);
    }
    return shown + without_logins(text);
}

bool is_live(const SceneCamera& camera) {
    if (camera.source.size() != 1) return false;
    const std::string& written = camera.source[0];
    return is_address(written) || written.starts_with("/dev/video") || written.starts_with("/dev/v4l/");
}

bool is_live(const Scene& scene) {
    return std::ranges::any_of(scene.cameras, [](const SceneCamera& camera) { return is_live(camera); });
}

}  // namespace vs
