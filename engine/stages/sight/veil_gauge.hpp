#pragma once

#include "engine/stages/sight/glance.hpp"

namespace vs {

/// Notices that a camera's picture is blank, or has lost nearly all the detail that it had, as in fog, in darkness or
/// behind snow on the lens. A picture that never had detail across its width, such as one of plain sky, cannot lose it.
class VeilGauge {
public:
    /// Besides the surveys. A glance `is_cheap` unless it must be fetched from a GPU.
    [[nodiscard]] bool wants_glance(bool is_cheap) const {
        return frames_ % 8 == 0 && (is_cheap || is_in_doubt_ || frames_ < alert_until_);
    }
    /// The picture has begun to change, and may go on to fade.
    void be_alert() { alert_until_ = frames_ + 64; }
    /// With each frame but the first. `glance` may be null. Only a survey teaches it what detail to expect.
    void add(double changed_share, const Glance* glance, bool is_survey);

    [[nodiscard]] bool is_veiled() const { return is_blank_ || has_lost_detail_; }

private:
    void compare(const Glance& glance);
    void learn(const Glance& glance);

    std::uint64_t frames_ = 0, alert_until_ = 0;
    std::uint64_t still_for_ = UINT32_MAX;  ///< Frames since anything moved.
    int surveys_ = 0;
    CellValues usual_detail_{};
    bool is_blank_ = false, has_lost_detail_ = false, is_in_doubt_ = false;
};

}  // namespace vs
