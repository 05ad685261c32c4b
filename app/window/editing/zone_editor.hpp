#pragma once

#include <optional>

#include "core/geometry/zone.hpp"

namespace vs {

class Notices;
class SceneEditor;

/// Adds and changes the scene's zones, and keeps them fit for its file.
class ZoneEditor {
public:
    ZoneEditor(SceneEditor& editor, Notices& notices) : editor_(editor), notices_(notices) {}

    /// Whether the tab Tracks shows the zones in place of the table.
    bool is_open = false;

    void take_opened();
    /// Nothing if the scene has none.
    [[nodiscard]] std::optional<std::size_t> selected() const;
    void select(std::size_t zone) { selected_ = zone; }

    /// In the middle of the volume.
    void add_sphere();
    /// Of the selected one. A zone that the file would refuse is not taken, and the result says so.
    bool change(const Zone& zone);
    void rename(const std::string& name);
    void remove();

    // A prism is drawn corner by corner on the ground, and reaches to the top of the volume.
    void begin_outline() { outline_.emplace(); }
    /// Nothing unless one is being drawn.
    [[nodiscard]] std::optional<std::vector<glm::dvec2>>& outline() { return outline_; }
    [[nodiscard]] double ground_m() const;
    void finish_outline();

private:
    void add(Zone zone);

    SceneEditor& editor_;
    Notices& notices_;
    std::size_t selected_ = 0;
    std::optional<std::vector<glm::dvec2>> outline_;
};

}  // namespace vs
