#include "bench/workload/film_source.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/backend/inlet.hpp"

namespace vs::bench {
namespace {

Buffer allocate_canvas(Inlet* inlet, std::size_t bytes) {
    if (inlet != nullptr) return inlet->allocate_pinned(bytes);
    return {{::operator new(bytes), [](void* memory) { ::operator delete(memory); }}, bytes};
}

struct CopiedFrame : Frame {
    std::vector<std::uint8_t> luma;

    explicit CopiedFrame(const Frame& frame)
        : Frame(frame), luma(planes.luma, row_of(planes.luma, planes.luma_pitch, planes.size.y)) {
        planes.luma = luma.data();
    }
};

}  // namespace

FilmSource::FilmSource(const Footage& footage, std::size_t camera, Inlet* inlet)
    : canvas_(allocate_canvas(inlet, Film::canvas_bytes(footage.cameras[camera].lens.size))),
      film_(footage, camera, canvas_.as<std::uint8_t>()),
      info_{footage.cameras[camera].lens.size, Film::frame_rate} {}

FramePtr FilmSource::next() {
    *frame_ = film_.shoot(count_++);
    return frame_;
}

void FilmSource::seek(double time_s) {
    count_ = static_cast<int>(std::max(time_s, 0.0) * Film::frame_rate);
}

class Reel::Playing final : public Source {
public:
    explicit Playing(Reel& reel) : reel_(reel) {}

    [[nodiscard]] const SourceInfo& info() const override { return reel_.film_.info(); }
    FramePtr next() override {
        std::unique_lock lock(reel_.mutex_);
        reel_.changed_.wait(lock, [&] { return reel_.has_ended_ || !reel_.staged_.empty(); });
        if (reel_.has_ended_) return nullptr;
        FramePtr frame = std::move(reel_.staged_.front());
        reel_.staged_.pop_front();
        return frame;
    }
    void seek(double /*time_s*/) override { throw std::logic_error("a reel cannot seek"); }

private:
    Reel& reel_;
};

Reel::Reel(Backend& backend, const Footage& footage, std::size_t camera)
    : inlet_(backend.open_inlet()), film_(footage, camera, inlet_.get()) {}

std::unique_ptr<Source> Reel::source() {
    return std::make_unique<Playing>(*this);
}

void Reel::stage(int frames) {
    for (int count = 0; count < frames; ++count) {
        const FramePtr shot = film_.next();
        FramePtr frame = inlet_ ? inlet_->admit(*shot) : std::make_shared<CopiedFrame>(*shot);
        places_.insert(frame->planes.luma);
        const std::lock_guard lock(mutex_);
        staged_.push_back(std::move(frame));
        changed_.notify_one();
    }
}

void Reel::end() {
    const std::lock_guard lock(mutex_);
    has_ended_ = true;
    changed_.notify_one();
}

}  // namespace vs::bench
