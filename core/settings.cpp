#include "core/settings.hpp"

namespace vs {

MotionModel motion_model_in_use(const Settings& settings) {
    return settings.projection.mode == ProjectionMode::faint ? MotionModel::background : settings.motion.model;
}

BoxedSettings::BoxedSettings() : BoxedSettings(Settings{}) {}
BoxedSettings::BoxedSettings(const Settings& settings) : settings_(std::make_unique<Settings>(settings)) {}
BoxedSettings::BoxedSettings(const BoxedSettings& other) : BoxedSettings(*other) {}
BoxedSettings::~BoxedSettings() = default;

BoxedSettings& BoxedSettings::operator=(const BoxedSettings& other) {
    *settings_ = *other;
    return *this;
}

bool BoxedSettings::operator==(const BoxedSettings& other) const {
    return *settings_ == *other;
}

}  // namespace vs
