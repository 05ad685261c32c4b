// How a feature adds tables and camera keys to the scene file from a file of its own. site.cpp is an example.
#pragma once

#include <functional>

#include "scene/file/fields.hpp"
#include "scene/file/group.hpp"
#include "scene/scene.hpp"

namespace vs {

/// Any member may be left empty.
struct ScenePart {
    std::vector<std::string_view> tables;
    std::vector<std::string_view> camera_keys;
    /// The keys, in any table, whose values are paths. Backslashes in them are separators.
    std::vector<std::string_view> path_keys;

    /// Runs after the settings are read and before the cameras, whether or not its tables are there.
    void (*read)(const Fields& root, Scene& scene) = nullptr;
    /// Runs after the camera's other keys are read.
    void (*read_camera)(const Fields& fields, const Scene& scene, SceneCamera& camera) = nullptr;
    /// Adds a Group for all that it reads, with empty values for what is absent. A camera's are in "camera".
    void (*write)(const Scene& scene, std::vector<Group>& groups) = nullptr;
    /// Passes each of its paths to `change`, so that they hold from the folder that the scene is saved in.
    void (*for_each_path)(Scene& scene, const std::function<void(std::string&)>& change) = nullptr;
};

std::span<const ScenePart> scene_parts();

}  // namespace vs
