// Changes to a scene's cameras that take more than setting a value.
#pragma once

#include "app/window/workspace.hpp"
#include "scene/landmark.hpp"
#include "scene/scene.hpp"

namespace vs {

/// `wanted`, with a number after it if a camera has that name.
std::string free_name(const Scene& scene, const std::string& wanted);
/// How the scene file should give a file, folder, device or address that the user chose.
std::string as_source(const Scene& scene, const std::string& chosen);
/// One without a source is planned, in the ring's widest gap. One with a source is not placed, and is named after
/// that if it is a file. Throws an Error past the limit.
void append_camera(Scene& scene, const std::string& chosen_source = {});
/// A new scene with a camera for each, none of them placed. Each override is as for parse_scene().
Scene scene_of_videos(std::span<const std::string> videos, std::span<const std::string> overrides = {});
/// Leaves it as a scene file without those keys does.
void forget_pose(SceneCamera& camera);
/// Of the cameras that have a source.
std::size_t count_unplaced(const Scene& scene);
/// Whether it has such cameras, and too few others to show anything.
bool awaits_placing(const Scene& scene);
/// Empty leaves it without.
void give_source(const Scene& scene, SceneCamera& camera, const std::string& chosen);
/// Takes from the cameras each source whose file or folder is not there, and returns a sentence for each.
std::vector<std::string> drop_missing_sources(Scene& scene);
/// As Scene::set_site(). The landmarks of a camera that keeps its place on the Earth keep theirs.
void move_site(Scene& scene, std::span<Landmark> landmarks, const GeoSite& to);

void add_camera(SceneEditor& editor, ViewState& view, Notices& notices, const std::string& chosen_source = {});
/// Spread evenly, if the scene has no camera yet.
void add_ring(SceneEditor& editor, ViewState& view, Notices& notices, int count);
void ask_for_videos(Workspace& work);
// These act on the selected camera.
void remove_camera(SceneEditor& editor, Notices& notices);
void rename_camera(SceneEditor& editor, Notices& notices, std::string name);

/// Whether the plan counts on it.
bool is_planned(const SceneCamera& camera);
/// Brings the planner up to date with the edited cameras.
void update_plan(Workspace& work);
void fit_volume(Workspace& work);

}  // namespace vs
