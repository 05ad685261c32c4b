// What the 3D view draws. The window remembers one choice, and a scene's named views each have one.
#pragma once

#include <array>

namespace vs {

struct Layers {
    bool volume = true;
    bool ground = true, axes = true, box = true, cameras = true, detections = true, labels = true, motion = true;
    bool tracks = true, masks = true, zones = true;
    bool points = true, terrain = true, drape = true;
    bool operator==(const Layers&) const = default;
};

struct LayerSwitch {
    const char* key;
    const char* label;
    bool Layers::*shown;
};

/// Those that every scene has, and that the window remembers.
inline constexpr auto all_layers = std::to_array<LayerSwitch>({
    {"volume", "Volume", &Layers::volume},
    {"ground", "Ground grid", &Layers::ground},
    {"axes", "Axes", &Layers::axes},
    {"box", "Volume's box", &Layers::box},
    {"cameras", "Cameras", &Layers::cameras},
    {"detections", "Detections", &Layers::detections},
    {"tracks", "Tracks", &Layers::tracks},
    {"zones", "Zones", &Layers::zones},
    {"labels", "Labels", &Layers::labels},
    {"motion", "Motion on pictures", &Layers::motion},
    {"masks", "Masks on pictures", &Layers::masks},
});

}  // namespace vs
