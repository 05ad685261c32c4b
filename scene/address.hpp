// Sources that are streams or devices, and not files.
#pragma once

#include <string>
#include <string_view>

namespace vs {

struct Scene;
struct SceneCamera;

/// Such as rtsp://host/stream. It may hold a password, so it is shown only through hide_passwords().
inline bool is_address(std::string_view written) {
    return written.find("://") != std::string_view::npos;
}

/// `text`, with *** for the user, the password and the parameters of each address in it.
std::string hide_passwords(std::string_view text);

/// Whether it is a network stream or a capture device.
bool is_live(const SceneCamera& camera);
/// Whether any camera is.
bool is_live(const Scene& scene);

}  // namespace vs
