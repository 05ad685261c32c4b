// Films the demo: one camera's backdrop with the fliers drawn on it.
#include <algorithm>
#include <numbers>

#include "core/base/error.hpp"
#include "demo/backdrop.hpp"
#include "demo/demo.hpp"
#include "demo/picture.hpp"
#include "demo/site.hpp"

namespace vs::demo {
namespace {

class DemoSource final : public Source {
public:
    DemoSource(const Station& station, std::uint32_t seed)
        : camera_(station.camera()), backdrop_(camera_), seed_(seed) {}

    [[nodiscard]] const SourceInfo& info() const override { return info_; }

    FramePtr next() override {
        if (frame_ == frame_count) return nullptr;
        const std::shared_ptr<Picture> picture = pool_.take();
        picture->time_s = static_cast<double>(frame_) / frame_rate;
        backdrop_.expose(2 * std::numbers::pi * frame_ / frame_count, seed_ + frame_, picture->luma);
        std::ranges::copy(backdrop_.cb(), picture->cb.begin());
        std::ranges::copy(backdrop_.cr(), picture->cr.begin());
        for (int flier = 0; flier < flier_count; ++flier) picture->draw(flier_figure(flier, picture->time_s), camera_);
        ++frame_;
        return picture;
    }

    void seek(double time_s) override {
        // The margin keeps rounding from turning a frame's own time into the frame before.
        frame_ = time_s > 0 ? static_cast<int>(std::min(time_s * frame_rate + 1e-6, frame_count - 1.0)) : 0;
    }

private:
    SourceInfo info_{picture_size, frame_rate, loop_s, "generated, yuv420p"};
    Camera camera_;
    Backdrop backdrop_;
    Pool<Picture> pool_;
    std::uint32_t seed_;
    int frame_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_source(std::string_view camera) {
    std::string names;
    std::uint32_t seed = 0;
    for (const Station& station : stations()) {
        if (station.name == camera) return std::make_unique<DemoSource>(station, seed);
        names += fmt::format("{}{}", names.empty() ? "" : ", ", station.name);
        seed += frame_count;
    }
    throw Error("the demo has no camera \"{}\"; it has {}", camera, names);
}

}  // namespace vs::demo
