#include "app/window/exporting/video_export.hpp"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>

#include "core/base/error.hpp"

namespace vs {

VideoExport::VideoExport(const Request& request, Player& player, const Moment& now)
    : request_(request), player_(player) {
    constexpr double fastest = 60.5;
    const OutputFile trial(request.file);
    const double moments_a_second = request.speed / std::max(now.period_s, 1e-6);
    stride_ = std::max(static_cast<int>(std::ceil(moments_a_second / fastest)), 1);
    frame_rate_ = std::max(static_cast<int>(std::lround(moments_a_second / stride_)), 1);
    player.set_playing(now.is_live);
    if (!now.is_live) player.seek(request.from_s);
}

bool VideoExport::prepare(const Moment& now, bool is_settled, Orbit& orbit) {
    if (now.is_live ? now.time_s == last_s_ : !is_settled) return false;
    if (frames_to_settle_ > 0) {
        --frames_to_settle_;
        return false;
    }
    if (!last_s_) {
        if (now.is_live) request_.to_s += now.time_s - request_.from_s;
        request_.from_s = now.time_s;
    }
    const double length_s = std::max(request_.to_s - request_.from_s, 1e-9);
    const double before = std::exchange(progress_, std::clamp((now.time_s - request_.from_s) / length_s, 0.0, 1.0));
    // Not by Orbit::turn(), after which an orthographic view would jump into perspective.
    orbit.heading_deg = std::fmod(orbit.heading_deg + request_.turn_deg * (progress_ - before), 360);
    return true;
}

bool VideoExport::add(const Picture& view, const Moment& now) {
    if (last_s_ && now.time_s <= *last_s_) return true;  // the sources have ended
    last_s_ = now.time_s;
    if (!writer_) {
        frame_.size = glm::max(view.size / 2 * 2, 2);
        writer_.emplace(request_.file, frame_.size, frame_rate_);
    }
    // The last picture stays through a gap, though not through all of a long one.
    const std::int64_t due = std::llround((now.time_s - request_.from_s) / request_.speed * frame_rate_);
    for (written_ = std::max<std::int64_t>(written_, due - 2 * frame_rate_); written_ < due; ++written_)
        writer_->write(frame_);
    frame_.pixels.assign(static_cast<std::size_t>(frame_.size.x) * frame_.size.y, 0);
    for (int y = 0; y < std::min(view.size.y, frame_.size.y); ++y) {
        std::copy_n(row_of(view.pixels.data(), view.size.x, y), std::min(view.size.x, frame_.size.x),
                    row_of(frame_.pixels.data(), frame_.size.x, y));
    }
    if (written_ == due) {
        writer_->write(frame_);
        ++written_;
    }
    if (now.time_s + now.period_s / 2 > request_.to_s) return true;
    if (!now.is_live) player_.step(stride_);
    return false;
}

void VideoExport::commit() {
    if (!writer_) throw Error("{} was not written, as nothing had been filmed yet", request_.file.string());
    writer_->commit();
}

}  // namespace vs
