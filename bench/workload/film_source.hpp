// A camera's film, as sources that an engine plays.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>

#include "bench/workload/workload.hpp"
#include "core/backend/backend.hpp"
#include "io/source/source.hpp"

namespace vs::bench {

/// It has one canvas, so each frame has to be copied before the next is asked for. That is pinned if there is an
/// `inlet`.
class FilmSource final : public Source {
public:
    FilmSource(const Footage& footage, std::size_t camera, Inlet* inlet);

    [[nodiscard]] const SourceInfo& info() const override { return info_; }
    FramePtr next() override;
    void seek(double time_s) override;

private:
    Buffer canvas_;
    Film film_;
    SourceInfo info_;
    std::shared_ptr<Frame> frame_ = std::make_shared<Frame>();
    int count_ = 0;
};

/// Frames that are put into a backend's memory before they are played, so that making them takes none of the time.
class Reel {
public:
    Reel(Backend& backend, const Footage& footage, std::size_t camera);

    /// It waits for stage() or end(), and must not outlive the reel.
    std::unique_ptr<Source> source();
    void stage(int frames);
    void end();
    /// How many frames it has had to hold at once.
    [[nodiscard]] std::size_t most_held() const { return places_.size(); }

private:
    class Playing;

    std::shared_ptr<Inlet> inlet_;
    FilmSource film_;
    std::set<const std::uint8_t*> places_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<FramePtr> staged_;
    bool has_ended_ = false;
};

}  // namespace vs::bench
