#include "scene/address.hpp"

#include <algorithm>
#include <array>

#include "core/base/text.hpp"
#include "scene/scene.hpp"

namespace vs {
namespace {

constexpr std::string_view mark = "://";
constexpr std::size_t nowhere = std::string_view::npos;

/// `rest` is what follows an address's "://".
std::string without_secrets(std::string_view rest) {
    std::string shown;
    if (const std::size_t at = rest.rfind('@'); at != nowhere) {
        // The @ may then as well be part of a token as the end of a password.
        if (rest.find_first_of("/?=") < at) return "***";
        shown = at == 0 ? "@" : "***@";
        rest.remove_prefix(at + 1);
    }
    const std::string_view host = rest.substr(0, rest.find_first_of("/\\?=&;#"));
    // What is no port is a password whose host was left out.
    const std::size_t colon = host.find(':', host.starts_with('[') ? host.find(']') : 0);
    if (colon != nowhere && host.find_first_not_of("0123456789", colon + 1) != nowhere)
        return shown.append(host.substr(0, colon)).append(":***");
    return shown.append(rest.substr(0, host.size() + 1)).append(rest.size() > host.size() + 1 ? "***" : "");
}

/// The same for an address in a sentence, whose punctuation stays.
std::string word_without_secrets(std::string_view word) {
    const std::size_t end = word.find_last_not_of(":;,\"' \r\n") + 1;
    return without_secrets(word.substr(0, end)).append(word.substr(end));
}

bool names_scheme(std::string_view word) {
    const std::string lower = lower_case(std::string(word));
    return std::ranges::any_of(std::array{"rtsp", "rtsps", "http", "https", "srt", "mqtt", "mqtts"},
                               [&](const char* scheme) { return lower.ends_with(scheme); });
}

/// A passphrase may hold spaces and quotes, so it is taken to reach to the end of its line.
std::string without_passphrases(std::string_view text) {
    constexpr std::string_view key = "passphrase=";
    const std::string lower = lower_case(std::string(text));
    std::string shown;
    std::size_t start = 0;
    for (std::size_t found = 0; (found = lower.find(key, start)) != nowhere;) {
        shown.append(text.substr(start, found + key.size() - start)).append("***");
        start = std::min(text.find('\n', found), text.size());
    }
    return shown.append(text.substr(start));
}

/// Whether the colon stands between a host's name and a port that a path follows: 10.0.0.5:554/token.
bool starts_port(std::string_view word, std::size_t colon) {
    if (colon == nowhere) return false;
    const std::string_view before = word.substr(0, colon);
    const std::string_view host = before.substr(before.rfind('/') + 1);
    const std::size_t end = word.find_first_not_of("0123456789", colon + 1);
    return (host.find('.') != nowhere || host == "localhost") && end != nowhere && end > colon + 1 && word[end] == '/';
}

/// A mistyped address is taken for a path: rtsp:/user:password@host/token.
std::string without_mistyped_secrets(std::string_view text) {
    std::string shown;
    const std::size_t last_at = text.rfind('@');
    for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
        const auto end_of_word = [&](std::size_t from) {
            return std::min(text.find_first_of(" \n", from), text.size() - 1) + 1;
        };
        end = end_of_word(start);
        std::string_view word = text.substr(start, end - start);
        std::size_t colon = word.find(':');
        if (const std::size_t slashes = word.find("//"); slashes < colon && names_scheme(word.substr(0, slashes)))
            colon = slashes;  // it was left out
        const bool has_scheme = colon != nowhere && colon + 2 < word.size() && names_scheme(word.substr(0, colon));
        if (has_scheme && last_at != nowhere && last_at >= end) {  // its password may hold spaces
            end = end_of_word(last_at);
            word = text.substr(start, end - start);
        }
        const std::size_t at = word.rfind('@');
        if (has_scheme || (at != nowhere && colon < at) || starts_port(word, colon)) {
            const std::size_t rest = std::min(word.find_first_not_of("/\\", colon + 1), word.size());
            shown += std::string(word.substr(0, rest)) + word_without_secrets(word.substr(rest));
        } else {
            shown += word;
        }
    }
    return shown;
}

}  // namespace

std::string shown_address(std::string_view written) {
    const std::size_t found = written.find(mark);
    if (found == nowhere) return std::string(written);
    const std::size_t rest = found + mark.size();
    return std::string(written.substr(0, rest)) + without_secrets(written.substr(rest));
}

std::string hide_passwords(std::string_view text) {
    const std::string kept = without_passphrases(text);
    text = kept;
    std::string shown;
    const std::size_t last_at = text.rfind('@');
    std::size_t start = 0;
    for (std::size_t found = 0; (found = text.find(mark, start)) != nowhere;) {
        shown += without_mistyped_secrets(text.substr(start, found - start)).append(mark);
        const std::size_t rest = found + mark.size();
        // A password may hold spaces, so the address reaches at least to the last @.
        start = std::min(text.find_first_of(" \n", last_at == nowhere ? rest : std::max(rest, last_at)), text.size());
        shown += word_without_secrets(text.substr(rest, start - rest));
    }
    return shown + without_mistyped_secrets(text.substr(start));
}

bool holds_secret(const Scene& scene) {
    const auto is_secret = [](const std::string& text) { return hide_passwords(text) != text; };
    // The text may spell an address with escapes.
    return is_secret(scene.text) || std::ranges::any_of(scene.cameras, [&](const SceneCamera& camera) {
               return std::ranges::any_of(camera.source, is_secret);
           });
}

bool is_live(const SceneCamera& camera) {
    if (camera.source.size() != 1) return false;
    const std::string& written = camera.source[0];
    return is_address(written) || written.starts_with("/dev/video") || written.starts_with("/dev/v4l/");
}

bool is_live(const Scene& scene) {
    return std::ranges::any_of(scene.cameras, [](const SceneCamera& camera) { return is_live(camera); });
}

bool is_remote(const SceneCamera& camera) {
    if (camera.source.size() != 1) return false;
    const std::string scheme = lower_case(camera.source[0].substr(0, camera.source[0].find(mark)));
    return is_address(camera.source[0]) && (scheme == "mqtt" || scheme == "mqtts");
}

}  // namespace vs
