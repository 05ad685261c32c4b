// The scene file, which docs/scene-file.md describes.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/base/files.hpp"
#include "core/clouds/options.hpp"
#include "core/geometry/camera.hpp"
#include "core/geometry/geodesy.hpp"
#include "core/geometry/volume.hpp"
#include "core/geometry/zone.hpp"
#include "core/pictures/picture.hpp"
#include "core/settings_fwd.hpp"

namespace vs {

inline constexpr std::size_t max_scene_bytes = std::size_t{32} << 20U;

/// A camera whose `source` is this and its name is filmed by the program.
inline constexpr std::string_view demo_source_prefix = "demo:";

struct SavedView;  // scene/saved_view.hpp

struct SceneDepth {
    std::vector<std::string> source;  ///< Empty for a plain camera.
    double scale = 0.001, offset_m = 0;
    bool operator==(const SceneDepth&) const = default;
};

struct SceneCamera {
    std::string name;
    std::vector<std::string> source;  ///< As written: one path, a list of stills, or nothing yet.
    std::optional<double> frame_rate;
    double time_offset_s = 0;
    double clock_rate = 1;   ///< Scene seconds in a second of its own.
    double readout_s = 0;    ///< From its first row to its last.
    std::string timestamps;  ///< As written: a file with a time for each frame. Empty for none.
    Pose pose;
    bool has_position = true, has_aim = true;               ///< Otherwise that part of `pose` means nothing.
    std::optional<double> position_error_m, aim_error_deg;  ///< One sigma on each axis.
    Calibration calibration;
    std::string mask;                                 ///< As written; empty for none.
    std::shared_ptr<const MaskPicture> mask_picture;  ///< What that file holds once it is opened, or what was painted.
    bool mask_is_painted = false;                     ///< Saving must write `mask_picture`.
    unsigned line = 0, mask_line = 0;                 ///< Of its source and its mask, for messages.
    bool by_location = false;  ///< The file gives `location` for `position`, and angles from the horizon there.
    SceneDepth depth;
    std::string poses;  ///< As written: a pattern for the files of a moving camera's poses. Empty for a fixed one.
    std::string certificate;  ///< As written: a PEM file with a live camera's own certificate. Empty for none.
    std::vector<double> frame_numbers;  ///< One for each still, in place of the numbers in their names. May be empty.
    /// In place of the scene's motion settings. The threshold may be `automatic`.
    std::optional<double> threshold, sigmas;
    bool is_enabled = true;  ///< Otherwise its pictures are only shown.

    bool operator==(const SceneCamera&) const = default;
};

inline bool has_depth(const SceneCamera& camera) {
    return !camera.depth.source.empty();
}

inline bool is_placed(const SceneCamera& camera) {
    return camera.has_position && camera.has_aim;
}

/// Colour or depth.
inline bool has_source(const SceneCamera& camera) {
    return !camera.source.empty() || has_depth(camera);
}

/// A lidar, or a scan.
struct SceneCloud {
    std::string name;
    std::vector<std::string> source;  ///< As written: a file, or a sequence as a folder, a pattern or a list.
    Pose pose;
    std::optional<std::uint32_t> points;
    double frame_rate = 10;
    double time_offset_s = 0;
    unsigned line = 0;
    std::optional<Heights> heights;  ///< Overrules the vertical datum that its files name.
    bool operator==(const SceneCloud&) const = default;
};

struct SceneTerrain {
    std::string source;  ///< As written; empty for none.
    std::string image;   ///< To drape it with; empty for none.
    unsigned line = 0;
    std::optional<Heights> heights;  ///< Overrules the vertical datum that the raster names.
    bool operator==(const SceneTerrain&) const = default;
};

/// What holds for the cameras together.
struct SceneRig {
    bool knows_scale = true;  ///< Otherwise its lengths are in no known unit.
    bool knows_north = true;  ///< Otherwise its y axis points anywhere on the horizon.
    /// If it is set, the cameras were fitted to each other. They then share their errors of position and aim, and
    /// this is what each ray has besides.
    std::optional<double> shape_error_deg;
    bool is_followed = true;  ///< A run follows the cameras as they move.
    bool operator==(const SceneRig&) const = default;
};

struct Scene {
    // Out of line, as nearly every source copies a scene somewhere.
    Scene();
    Scene(const Scene& other);
    Scene(Scene&& other) noexcept;
    Scene& operator=(const Scene& other);
    Scene& operator=(Scene&& other) noexcept;
    ~Scene();

    Path file;         ///< Empty for the demo, and for a new scene.
    std::string text;  ///< What was read, so that saving keeps its comments and layout.
    BoxedSettings settings;
    std::vector<SceneCamera> cameras;
    SceneRig rig;
    unsigned volume_line = 0;
    std::optional<GeoSite> site;
    DepthFilter depth_filter;
    std::vector<SceneCloud> clouds;
    FusionSettings fusion;
    SceneTerrain terrain;
    std::vector<Zone> zones;
    std::vector<SavedView> views;
    std::string volume_source;  ///< As written: a volume's file, which is shown but not searched. Empty for none.
    /// Which of the volume's centre, size and voxel the file leaves open.
    std::array<bool, 3> volume_is_open{};

    [[nodiscard]] Grid& grid();
    [[nodiscard]] const Grid& grid() const;
    [[nodiscard]] std::string title() const;
    /// `scene.toml:14`, or the file alone for line 0.
    [[nodiscard]] std::string place(unsigned line) const;
    /// `scene.toml:14: camera "north"`.
    [[nodiscard]] std::string place(const SceneCamera& camera) const;
    /// `scene.toml:14: cloud "top"`.
    [[nodiscard]] std::string place(const SceneCloud& cloud) const;
    /// Throws an Error that lists the cameras if none has this name.
    [[nodiscard]] std::size_t camera_named(std::string_view name) const;
    /// A path as the file gives it, as this process can open it.
    [[nodiscard]] Path resolve(const std::string& written) const;

    /// Whether it has nothing to compute from, or to show.
    [[nodiscard]] bool is_empty() const { return is_unfilmed() && volume_source.empty(); }
    /// Whether it shows a volume from a file, and nothing else.
    [[nodiscard]] bool is_only_volume() const { return is_unfilmed() && !volume_source.empty(); }
    [[nodiscard]] bool is_unfilmed() const { return cameras.empty() && clouds.empty(); }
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
/// The same from a file, which must be a scene's.
Scene read_scene(const Path& path, std::span<const std::string> overrides = {}, IfEmpty if_empty = IfEmpty::refuse);
/// The same scene as it would stand in another file: its paths hold from that folder. Nothing is written.
Scene moved_scene(const Scene& scene, const Path& file);
/// The scene with the text that describes it. Only the lines whose values differ from `scene.text` change; that is
/// empty for a new scene. Cameras may have been added, removed, renamed or reordered. Nothing is written.
Scene with_text(Scene scene, PoseForm form);

}  // namespace vs
