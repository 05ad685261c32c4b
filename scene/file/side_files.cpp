// The keys of a camera that each name one further file.
#include "scene/file/part.hpp"
#include "scene/file/values.hpp"

namespace vs {
namespace {

struct SideFile {
    const char* key;
    std::string SceneCamera::*path;
};

constexpr std::array side_files{SideFile{"certificate", &SceneCamera::certificate},
                                SideFile{"timestamps", &SceneCamera::timestamps}};

void read_camera(const Fields& fields, const Scene& /*scene*/, SceneCamera& camera) {
    for (const auto& [key, path] : side_files) {
        if (fields.has(key)) camera.*path = read_path(fields, key);
    }
}

void write(const Scene& scene, std::vector<Group>& groups) {
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        for (const auto& [key, path] : side_files)
            groups.push_back({"camera", index, {{key, toml_text::path_text(scene.cameras[index].*path)}}});
    }
}

void for_each_path(Scene& scene, const std::function<void(std::string&)>& change) {
    for (SceneCamera& camera : scene.cameras) {
        for (const SideFile& file : side_files) change(camera.*file.path);
    }
}

}  // namespace

ScenePart side_files_part() {
    std::vector<std::string_view> keys;
    keys.reserve(side_files.size());
    for (const SideFile& file : side_files) keys.emplace_back(file.key);
    return {{}, keys, keys, nullptr, read_camera, write, for_each_path};
}

}  // namespace vs
