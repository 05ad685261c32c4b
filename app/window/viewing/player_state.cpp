#include "app/window/viewing/player_state.hpp"

#include <fmt/format.h>
#include <cmath>
#include <utility>

#include "core/settings.hpp"
#include "engine/shown_scene.hpp"
#include "render/view/view_range.hpp"

namespace vs {

PlayerState::News PlayerState::take(const Showing& newest, const Player::Status& status, bool is_filming) {
    const Showing before = std::exchange(showing_, newest);
    const bool had_sources = std::exchange(has_sources_, vs::has_sources(moment()));
    status_ = status;
    News news{.opened = before.opening != newest.opening, .refused = before.refusals != newest.refusals};
    // A first frame shows nothing, as nothing has moved yet. The caller decides for the first scene.
    news.starts_playing = news.opened ? before.opening != 0 : has_sources_ && !had_sources;
    if (news.opened) brightest_ = 0;
    if (news.opened) had_targets_ = false;
    if (before.serial != newest.serial) follow_histogram(status.playing || is_filming);
    return news;
}

void PlayerState::follow_histogram(bool drifts) {
    const double now = bright_end(moment().histogram);
    if (now == 0) return;
    // Between two targets it stays as they left it, or a blade would take over each time.
    const bool has_targets = moment().histogram.at_targets > 0;
    if (drifts && had_targets_ && !has_targets && now > brightest_) return;
    had_targets_ = has_targets || (drifts && had_targets_);
    // While playing it drifts, so that the colours do not flicker.
    const bool is_near = brightest_ > now / 8 && brightest_ < now * 8;
    brightest_ = drifts && is_near ? brightest_ * std::pow(now / brightest_, 0.08) : now;
}

TimeScale PlayerState::time_scale() const {
    const Moment& now = moment();
    return TimeScale::of(time_style_, now.utc_zero_s, {now.start_s, now.is_live ? now.time_s : now.end_s}, now.is_live);
}

std::string PlayerState::describe_score(float score) const {
    return moment().scene->settings->projection.mode == ProjectionMode::faint ? fmt::format("{:.1f} sigmas", score)
                                                                              : fmt::format("score {:.4g}", score);
}

}  // namespace vs
