// The scene file, which docs/scene-file.md describes.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/camera.hpp"
#include "core/picture.hpp"
#include "core/settings.hpp"
#include "io/files.hpp"
#include "io/geodesy.hpp"
#include "io/scene/world.hpp"

namespace vs {

inline constexpr std::size_t max_scene_bytes = std::size_t{4} << 20U;

struct SceneCamera {
    std::string name;
    std::vector<std::string> source;  ///< As written: one path, a list of stills, or nothing yet.
    std::optional<double> frame_rate;
    double time_offset_s = 0;
    Pose pose;
    Calibration calibration;
    std::string mask;                                 ///< As written; empty for none.
    std::shared_ptr<const MaskPicture> mask_picture;  ///< What that file holds once it is opened, or what was painted.
    bool mask_is_painted = false;                     ///< Saving must write `mask_picture`.
    unsigned line = 0, mask_line = 0;                 ///< Of its source and its mask, for messages.
    bool by_location = false;  ///< The file gives `location` for `position`, and angles from the horizon there.
    SceneDepth depth;
    std::string poses;  ///< As written: a pattern for the files of a moving camera's poses. Empty for a fixed one.

    bool operator==(const SceneCamera&) const = default;
};

struct Scene {
    Path file;         ///< Empty for the demo, and for a new scene.
    std::string text;  ///< What was read, so that saving keeps its comments and layout.
    Settings settings;
    std::vector<SceneCamera> cameras;
    unsigned volume_line = 0;
    std::optional<GeoSite> site;
    SceneWorld world;
    /// Which of the volume's centre, size and voxel the file leaves open.
    std::array<bool, 3> volume_is_open{};

    [[nodiscard]] std::string title() const;
    /// `scene.toml:14`, or the file alone for line 0.
    [[nodiscard]] std::string place(unsigned line) const;
    /// `scene.toml:14: camera "north"`.
    [[nodiscard]] std::string place(const SceneCamera& camera) const;
    /// Throws an Error that lists the cameras if none has this name.
    [[nodiscard]] std::size_t camera_named(std::string_view name) const;
    /// A path as the file gives it, as this process can open it.
    [[nodiscard]] Path resolve(const std::string& written) const;

    /// Whether it has nothing to compute from, or to show.
    [[nodiscard]] bool is_empty() const { return is_unfilmed() && world.volume.source.empty(); }
    /// Whether it shows a volume from a file, and nothing else.
    [[nodiscard]] bool is_only_volume() const { return is_unfilmed() && !world.volume.source.empty(); }
    [[nodiscard]] bool is_unfilmed() const { return cameras.empty() && world.clouds.empty(); }
    /// Fills in what the file leaves open, so that the volume covers `space`.
    void complete_volume(const Grid& space);
    /// Heading, tilt and roll as the file gives them: for a camera by location, from north and the horizon there.
    [[nodiscard]] Aim aim_of(const SceneCamera& camera) const;
    /// The inverse of aim_of(), for the camera's present position.
    [[nodiscard]] glm::dmat3 rotation_of(const SceneCamera& camera, const Aim& aim) const;
    /// As if the file's [site] were edited: cameras by location keep their place and aim on the Earth, and the others
    /// their coordinates. Without a site, all keep their coordinates.
    void set_site(const std::optional<GeoSite>& to);
};

/// A scene without cameras can be planned and saved, but not computed.
enum class IfEmpty : std::uint8_t { refuse, allow };

enum class PoseForm : std::uint8_t {
    as_written,  ///< A pose that has changed becomes `position` or `location`, with `heading`, `tilt` and `roll`.
    matrix,      ///< Every camera gets `position`, `rotation` and `time_offset`.
};

/// Each override is "table.key=value" or "camera.NAME.key=value". Throws an Error with the file, line and cause.
Scene parse_scene(std::string text, const Path& file, std::span<const std::string> overrides = {},
                  IfEmpty if_empty = IfEmpty::refuse);
/// An empty path is the demo, and a folder stands for its scene.toml. A volume file gives a new scene that shows it.
Scene load_scene(const Path& file, std::span<const std::string> overrides = {}, IfEmpty if_empty = IfEmpty::refuse);
/// The same scene as it would stand in another file: its paths hold from that folder. Nothing is written.
Scene moved_scene(const Scene& scene, const Path& file);
/// Changes only the lines whose values differ from `scene.text`, which is empty for a new scene. Cameras may have been
/// added, removed, renamed or reordered. Paths are rewritten to hold from the new folder.
/// Painted masks are written beside it. Returns the scene with that file, text and paths.
Scene save_scene(const Scene& scene, const Path& file, PoseForm form = PoseForm::as_written);

}  // namespace vs
