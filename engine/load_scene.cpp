#include "engine/load_scene.hpp"

#include "demo/demo.hpp"
#include "io/volume/volume_file.hpp"

namespace vs {

Scene load_scene(const Path& file, std::span<const std::string> overrides, IfEmpty if_empty) {
    if (file.empty()) return parse_scene(demo::scene_text(), file, overrides);
    std::error_code ignored;
    const Path path = is_directory(file, ignored) ? file / "scene.toml" : file;
    if (!has_volume_extension(path)) return read_scene(path, overrides, if_empty);
    Scene scene = parse_scene("", {}, overrides, IfEmpty::allow);
    scene.volume_source = path.string();
    const Grid stored = read_volume_grid(path);
    scene.complete_volume(stored);
    scene.grid().size = stored.size;
    return scene;
}

}  // namespace vs
