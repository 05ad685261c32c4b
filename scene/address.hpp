// Sources that are streams or devices, and not files.
#pragma once

#include <string>
#include <string_view>

namespace vs {

struct Scene;
struct SceneCamera;

/// Such as rtsp://host/stream. All but its host and port may be secret, so it is shown only through shown_address().
inline bool is_address(std::string_view written) {
    return written.find("://") != std::string_view::npos;
}

/// With *** for the login, the path and the parameters. What stands before "://" is kept, and so is a file's name.
std::string shown_address(std::string_view written);
/// `text`, with each address in it as shown_address() gives it.
std::string hide_passwords(std::string_view text);
/// Whether its text has an address with a login, a path or parameters, be it in a comment.
bool holds_secret(const Scene& scene);

/// Whether it is a network stream or a capture device.
bool is_live(const SceneCamera& camera);
/// Whether any camera is.
bool is_live(const Scene& scene);
/// Whether its source is a broker, at which a node publishes what it sees. Such a camera is live.
bool is_remote(const SceneCamera& camera);

}  // namespace vs
