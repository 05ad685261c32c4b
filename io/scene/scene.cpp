#include "io/scene.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/demo/demo.hpp"

namespace vs {

std::string Scene::place(unsigned line) const {
    return line == 0 ? title() : fmt::format("{}:{}", title(), line);
}

std::string Scene::place(const SceneCamera& camera) const {
    return fmt::format("{}: camera \"{}\"", place(camera.line), camera.name);
}

std::size_t Scene::camera_named(std::string_view name) const {
    std::string names;
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        if (cameras[index].name == name) return index;
        names += (index == 0 ? "" : ", ") + cameras[index].name;
    }
    throw Error("{}: there is no camera \"{}\"; the scene has {}", title(), name, names);
}

Path Scene::resolve(const std::string& written) const {
    std::error_code ignored;
    if (Path literal = file.parent_path() / written; exists(literal, ignored)) return literal;
    std::string slashed = written;
    std::replace(slashed.begin(), slashed.end(), '\\', '/');
    return file.parent_path() / slashed;
}

Scene load_scene(const Path& file, std::span<const std::string> overrides) {
    if (file.empty()) return parse_scene(demo::scene_text(), file, overrides);
    std::error_code ignored;
    const Path path = is_directory(file, ignored) ? file / "scene.toml" : file;
    return parse_scene(read_file(path, max_scene_bytes), path, overrides);
}

}  // namespace vs
