// What a header may know of the settings. Only a source that reads or sets one includes core/settings.hpp, so that a
// new setting rebuilds little.
#pragma once

#include <cstdint>
#include <memory>

namespace vs {

enum class MotionModel : std::uint8_t { background, difference, none };
enum class ProjectionMode : std::uint8_t { consensus, rays, faint };
enum class ColourMap : std::uint8_t { ember, lagoon, ice, grey };

/// The value of a setting that is "auto". No such setting may be negative otherwise.
inline constexpr double automatic = -1;
inline constexpr int max_grid_side = 2048;
inline constexpr double max_blur_sigma = 8;

struct MotionSettings;
struct ViewSettings;
struct Settings;

/// Faint evidence is measured against a background, whatever the model.
MotionModel motion_model_in_use(const Settings& settings);

/// Settings as a member of a class whose header does not define them. It copies and compares as they do.
class BoxedSettings {
public:
    BoxedSettings();
    BoxedSettings(const Settings& settings);
    BoxedSettings(const BoxedSettings& other);
    BoxedSettings& operator=(const BoxedSettings& other);
    ~BoxedSettings();

    [[nodiscard]] Settings& operator*() { return *settings_; }
    [[nodiscard]] const Settings& operator*() const { return *settings_; }
    [[nodiscard]] Settings* operator->() { return settings_.get(); }
    [[nodiscard]] const Settings* operator->() const { return settings_.get(); }
    bool operator==(const BoxedSettings& other) const;

private:
    std::unique_ptr<Settings> settings_;  ///< Never null.
};

}  // namespace vs
