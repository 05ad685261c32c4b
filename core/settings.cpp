#include "core/settings.hpp"

namespace vs {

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
