// The scene file, which docs/scene-file.md describes.
#pragma once

#include <optional>
#include <vector>

#include "core/camera.hpp"
#include "core/picture.hpp"
#include "core/settings.hpp"
#include "io/files.hpp"

namespace vs {

inline constexpr std::size_t max_scene_bytes = std::size_t{4} << 20U;

struct SceneCamera {
    std::string name;
    std::vector<std::string> source;  ///< As written: one path, or a list of stills.
    std::optional<double> frame_rate;
    double time_offset_s = 0;
    Pose pose;
    Calibration calibration;
    std::string mask;                                 ///< As written; empty for none.
    std::shared_ptr<const MaskPicture> mask_picture;  ///< What that file holds once it is opened, or what was painted.
    bool mask_is_painted = false;                     ///< Saving must write `mask_picture`.
    unsigned line = 0, mask_line = 0;                 ///< Of its source and its mask, for messages.

    bool operator==(const SceneCamera&) const = default;
};

struct Scene {
    Path file;         ///< Empty for the demo.
    std::string text;  ///< What was read, so that saving keeps its comments and layout.
    Settings settings;
    std::vector<SceneCamera> cameras;
    unsigned volume_line = 0;

    [[nodiscard]] std::string title() const { return file.empty() ? "demo" : file.string(); }
    /// `scene.toml:14`, or the file alone for line 0.
    [[nodiscard]] std::string place(unsigned line) const;
    /// `scene.toml:14: camera "north"`.
    [[nodiscard]] std::string place(const SceneCamera& camera) const;
    /// Throws an Error that lists the cameras if none has this name.
    [[nodiscard]] std::size_t camera_named(std::string_view name) const;
    /// A path as the file gives it, as this process can open it.
    [[nodiscard]] Path resolve(const std::string& written) const;
};

/// Each override is "table.key=value" or "camera.NAME.key=value". Throws an Error with the file, line and cause.
Scene parse_scene(std::string text, const Path& file, std::span<const std::string> overrides = {});
/// An empty path is the demo, and a folder stands for its scene.toml.
Scene load_scene(const Path& file, std::span<const std::string> overrides = {});
/// Changes only the lines whose values differ from `scene.text`. Paths are rewritten to hold from the new folder.
/// Painted masks are written beside it. Returns the scene with that file, text and paths.
Scene save_scene(const Scene& scene, const Path& file);

}  // namespace vs
