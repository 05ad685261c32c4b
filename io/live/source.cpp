#include <utility>

#include "core/base/error.hpp"
#include "io/live/camera.hpp"
#include "scene/address.hpp"

namespace vs {
namespace {

class LiveSource final : public Source {
public:
    explicit LiveSource(std::shared_ptr<LiveCamera> camera)
        : camera_(std::move(camera)), ahead_(wait()), info_(camera_->info()) {
        info_.utc_zero_s = camera_->timebase()->utc_zero_s();
    }

    [[nodiscard]] const SourceInfo& info() const override { return info_; }
    FramePtr next() override { return ahead_ ? std::exchange(ahead_, nullptr) : wait(); }
    void seek(double /*time_s*/) override {}

private:
    FramePtr wait() {
        // Some cameras send a keyframe only every ten seconds.
        constexpr double limit_s = 12;
        FramePtr frame;
        LiveStatus status;
        camera_->timebase()->wait(limit_s, [&] {
            status = camera_->status();
            frame = camera_->take();
            return frame || (status.state == LiveStatus::State::lost && !status.is_connected);
        });
        if (frame) return frame;
        throw Error("cannot read {} now: {}", shown_address(camera_->address().source),
                    status.cause.empty() ? "no picture came" : status.cause);
    }

    std::shared_ptr<LiveCamera> camera_;
    FramePtr ahead_;
    SourceInfo info_;
};

}  // namespace

std::unique_ptr<Source> open_live(std::shared_ptr<LiveCamera> camera) {
    return std::make_unique<LiveSource>(std::move(camera));
}

}  // namespace vs
