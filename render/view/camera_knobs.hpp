// The knobs that move and turn a camera by hand.
#pragma once

#include <array>

#include "core/geometry/camera.hpp"
#include "render/text/icons.hpp"

struct ImVec2;

namespace vs {

enum class Knob : std::uint8_t { none, move, lift, heading, tilt, roll };

inline constexpr float knob_arm_px = 54;
inline constexpr float knob_px = 10;

struct KnobStyle {
    Knob knob;
    const char* icon;
    const char* help;
};

inline constexpr auto knob_styles =
    std::to_array<KnobStyle>({{Knob::lift, icon::up_down, "Drag to raise or lower the camera"},
                              {Knob::roll, icon::redo, "Drag to roll the camera"},
                              {Knob::heading, icon::turn, "Drag to turn the camera"},
                              {Knob::tilt, icon::aim, "Drag to tilt the camera"},
                              {Knob::move, icon::move, "Drag to move the camera"}});

struct CameraKnobs {
    const Camera& viewpoint;
    glm::dvec3 position;
    Aim aim;
    double arm_m;

    [[nodiscard]] glm::dvec3 point(Knob knob) const;
    /// Then the knob for its height lies to its left, as it would hide the others.
    [[nodiscard]] bool is_seen_from_above() const;
    /// Nothing for one that is out of sight.
    [[nodiscard]] std::optional<glm::vec2> pixel(Knob knob) const;
    /// Where it is drawn and grabbed: at its pixel, or beside that if another knob is there.
    [[nodiscard]] std::optional<glm::vec2> grip(Knob knob) const;
    /// Over a view that has this corner.
    void draw(ImVec2 corner, std::uint32_t rgb, Knob lit = Knob::none) const;
};

/// They have the same size on the screen at any distance.
CameraKnobs knobs_of(const Camera& viewpoint, const Pose& pose);

/// Into the current Dear ImGui window.
void draw_knob(ImVec2 at, float radius_px, const char* icon, std::uint32_t colour);
/// A line in the world, over a view that has this corner. It bends as the lens does.
void draw_line(const Camera& viewpoint, ImVec2 corner, glm::dvec3 from, glm::dvec3 to, std::uint32_t colour);
/// A dragged value to the power of ten below `grain`, as it ends up in a scene file.
double snapped(double value, double grain);

}  // namespace vs
