// The cases that run the engine as the window does, up to a drawn view.
#include <chrono>

#include <glm/geometric.hpp>

#include "bench/cases/cases.hpp"
#include "bench/cases/offscreen_view.hpp"
#include "bench/cases/scratch_folder.hpp"
#include "bench/cases/verify.hpp"
#include "bench/cases/with_vulkan.hpp"
#include "bench/timing.hpp"
#include "bench/workload/film_source.hpp"
#include "core/backend/backend.hpp"
#include "core/backend/inlet.hpp"
#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "cpu/parallel.hpp"
#include "engine/keeping/keeper.hpp"
#include "engine/keeping/store_choice.hpp"
#include "engine/timing/aligner.hpp"
#include "io/source/admitted.hpp"
#include "io/video/sources.hpp"

namespace vs::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr glm::ivec2 full_hd(1920, 1080);
/// Until the backgrounds have settled and the tracks are confirmed.
constexpr int warm_up_frames = 30;
/// Throughput is timed over runs of this many frames.
constexpr int run_frames = 10;
constexpr int timed_runs = 7;
constexpr int played_frames = warm_up_frames + run_frames * timed_runs;

double ms_since(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

template <class Run>
double median_of_runs(const Run& run) {
    std::array<double, timed_runs> times{};
    for (double& ms : times) ms = run();
    std::sort(times.begin(), times.end());
    return times[timed_runs / 2];
}

/// The milliseconds a frame, in runs that follow each other without a pause, after a warm-up.
template <class Step>
double throughput_ms(const Step& step) {
    for (int frame = 0; frame < warm_up_frames; ++frame) step();
    return median_of_runs([&] {
        const Clock::time_point start = Clock::now();
        for (int frame = 0; frame < run_frames; ++frame) step();
        return ms_since(start) / run_frames;
    });
}

void verify_view(OffscreenView& view, const Picture& picture, const Footage& footage,
                 std::span<const glm::dvec3> targets) {
    constexpr std::uint32_t above_empty = 60;
    verify_targets(footage, targets, "drawn", [&](glm::dvec3 target) {
        if (!view.viewpoint().sees(target)) return false;
        const glm::ivec2 at = *view.viewpoint().project(target) + 0.5F;
        return (row_of(picture.pixels.data(), picture.size.x, at.y)[at.x] & 0xFFU) > above_empty;
    });
}

void verify_every_camera_moves(const Moment& moment) {
    for (std::size_t camera = 0; camera < moment.states.size(); ++camera) {
        if (moment.states[camera].changed_share == 0) throw Error("camera {} has no motion", camera);
    }
}

void verify_film(OffscreenView& view, const Moment& moment, const Footage& footage) {
    const std::vector<glm::dvec3> targets =
        Film::targets(footage, static_cast<int>(std::lround(moment.time_s * Film::frame_rate)));
    verify_every_camera_moves(moment);
    verify_targets(footage, targets, "tracked", [&](glm::dvec3 target) {
        return std::ranges::any_of(moment.tracks, [&](const TrackState& track) {
            return track.point.id != 0 &&
                   glm::distance(track.point.position, target) < moment.scene->settings->targets.assumed_size() / 2;
        });
    });
    view.wait();
    view.with_scenery = false;
    view.redraw_ms();
    verify_view(view, view.read_back(), footage, targets);
}

void verify_store(const Path& file, const Moment& moment) {
    const auto tracked = std::ranges::count_if(moment.tracks, &TrackState::is_reported);
    const std::int64_t stored = TrackStore(file).counts().tracks;
    if (10 * stored < 9 * tracked) throw Error("the store has {} tracks, and {} are tracked", stored, tracked);
}

/// Every camera's reel. An engine that plays them waits for their frames, so they must end before it does.
class Reels {
public:
    /// An engine looks this far past the moment that it computes.
    static constexpr int look_ahead = 2;

    Reels(Backend& backend, const Footage& footage) {
        while (reels_.size() < footage.cameras.size()) reels_.emplace_back(backend, footage, reels_.size());
        stage(look_ahead);
    }
    [[nodiscard]] SourceMaker maker() {
        return [this](std::size_t camera, const std::shared_ptr<Inlet>& /*inlet*/) { return reels_[camera].source(); };
    }
    void stage(int frames) {
        for (Reel& reel : reels_) reel.stage(frames);
    }
    void end() {
        for (Reel& reel : reels_) reel.end();
    }
    /// Besides one of each camera.
    [[nodiscard]] std::size_t spare_frames() const {
        std::size_t count = 0;
        for (const Reel& reel : reels_) count += reel.most_held() - 1;
        return count;
    }

private:
    std::deque<Reel> reels_;
};

/// Plays a clip again and again. Its frames are the inlet's own, and may be given other times.
class LoopedSource final : public Source {
public:
    explicit LoopedSource(std::unique_ptr<Source> clip) : clip_(std::move(clip)), info_(clip_->info()) {}

    [[nodiscard]] const SourceInfo& info() const override { return info_; }
    FramePtr next() override {
        FramePtr frame = clip_->next();
        if (!frame) {
            clip_->seek(1e-4);  // to 0 would open the file and its decoder anew
            frame = clip_->next();
        }
        if (frame) std::const_pointer_cast<Frame>(frame)->time_s = count_++ / info().frame_rate;
        return frame;
    }
    void prepare() override { clip_->prepare(); }
    void seek(double /*time_s*/) override { throw std::logic_error("a looped clip cannot seek"); }

private:
    std::unique_ptr<Source> clip_;
    SourceInfo info_;
    int count_ = 0;
};

/// `look` is called at each moment.
double play_ms(Engine& engine, OffscreenView& view, const std::function<void()>& look = {}) {
    return throughput_ms([&] {
        if (!engine.step()) throw Error("the clip cannot be played again");
        if (look) look();
        view.show();
    });
}

/// The frames were all taken at that time.
void push(Engine& engine, OffscreenView& view, std::span<const FramePtr> frames, double time_s) {
    static constexpr std::array<double, max_cameras> on_time{};
    engine.step(time_s, frames, on_time);
    view.show();
}

/// The fingerprints of a software decoder's frames, as far as the clip is played.
std::vector<std::uint64_t> fingerprints_of(Backend& backend, const Path& video) {
    const auto source = admitted(open_video(video, {.threads = std::clamp(cpu::cores(), 1, 16)}), backend.open_inlet());
    std::vector<std::uint64_t> fingerprints;
    for (FramePtr frame; std::ssize(fingerprints) < played_frames && (frame = source->next());)
        fingerprints.push_back(frame->fingerprint);
    return fingerprints;
}

/// What the decoders give when nothing else runs: the time for a frame from every stream.
double decoders_alone_ms(Backend& backend, const SourceMaker& open_stream, std::size_t streams) {
    std::vector<Aligner::Input> inputs;
    while (inputs.size() < streams) inputs.push_back({open_stream(inputs.size(), backend.open_inlet())});
    Aligner aligner(std::move(inputs));
    return throughput_ms([&] {
        if (!aligner.next_time()) throw Error("the clip cannot be played again");
        aligner.advance();
        aligner.read_on();
    });
}

}  // namespace

Result Cases::march() {
    const Footage& sky = footage(Activity::sky);
    return with_vulkan(backend_, [&](const Gpu& gpu, const auto& /*used_bytes*/) -> Result {
        if (gpu.info().limits.timestampComputeAndGraphics != VK_TRUE) return {.skipped = "the device has no timer"};
        Engine engine(scene_of(sky, sky.settings()), backend_, {Task::watch});
        OffscreenView view(gpu, backend_, engine, 2 * full_hd / scale_.view_shrink);
        view.with_scenery = false;
        for (std::size_t moment = 0; moment < 2; ++moment)
            push(engine, view, place_frames(backend_, sky, moment), static_cast<double>(moment));
        const double ms = median_ms([&] { return view.redraw_ms(); });
        const Picture picture = view.read_back();
        verify_every_camera_moves(*engine.moment());
        verify_view(view, picture, sky, sky.targets);
        const double baseline_ms = median_ms([&] { return view.redraw_unskipped_ms(); });
        if (view.read_back().pixels != picture.pixels) throw Error("skipping empty space changes the picture");
        return {.ms = ms, .baseline_ms = baseline_ms};
    });
}

Result Cases::frame(bool overlapped, Activity activity) {
    const Footage& sky = footage(activity);
    Result result = with_vulkan(backend_, [&](const Gpu& gpu, const auto& used_bytes) -> Result {
        Reels reels(backend_, sky);
        Engine engine(scene_of(sky, Film::settings(sky)), backend_, {Task::watch, {}, reels.maker()});
        const std::shared_ptr<Reels> ending(&reels, std::mem_fn(&Reels::end));
        const ScratchFolder folder;
        Keeper keeper(open_named_store(folder / "frame.db", footage_of(engine)), {});
        keeper.start_anew(engine, true);
        OffscreenView view(gpu, backend_, engine, full_hd / scale_.view_shrink);
        // Puts that many sets of frames on the device, and then times them, up to the end of the last one's view.
        const auto play_ms_each = [&](int length) {
            reels.stage(length);
            const Clock::time_point start = Clock::now();
            for (int set = 0; set < length; ++set) {
                engine.step();
                view.show();
            }
            view.wait();
            return ms_since(start) / length;
        };
        for (int frame = 0; frame < warm_up_frames; ++frame) play_ms_each(1);
        // The background model never reads an earlier frame, so one set is all the memory that the engine needs.
        Result timed{.gpu_bytes = used_bytes()};
        if (timed.gpu_bytes)
            *timed.gpu_bytes -= std::min(reels.spare_frames() * sky.pictures[0][0].size(), *timed.gpu_bytes);
        timed.ms = overlapped ? median_of_runs([&] { return play_ms_each(run_frames); })
                              : median_ms([&] { return play_ms_each(1); });
        verify_film(view, *engine.moment(), sky);
        keeper.finish(engine);
        verify_store(folder / "frame.db", *engine.moment());
        return timed;
    });
    if (result.skipped.empty()) {
        const Timed<Dense>& rays = baseline_rays(activity);
        result.baseline_ms = rays.ms + baseline_.count_peaks(rays.value).ms + baseline_.histogram(rays.value).ms;
    }
    return result;
}

Result Cases::upload(bool pinned) {
    if (!backend_.open_inlet()) return {.skipped = "the CPU reads frames where they are"};
    const Footage& sky = footage(Activity::sky);
    Result result = with_vulkan(backend_, [&](const Gpu& gpu, const auto& used_bytes) -> Result {
        const auto film = [&](std::size_t camera, const std::shared_ptr<Inlet>& inlet) {
            return admitted(std::make_unique<FilmSource>(sky, camera, pinned ? inlet.get() : nullptr), inlet);
        };
        Engine engine(scene_of(sky, Film::settings(sky)), backend_, {Task::watch, {}, film});
        OffscreenView view(gpu, backend_, engine, full_hd / scale_.view_shrink);
        Result timed{.ms = play_ms(engine, view), .gpu_bytes = used_bytes()};
        verify_film(view, *engine.moment(), sky);
        return timed;
    });
    result.baseline_ms = bare_copy_ms(sky.pictures[0][0].size(), sky.cameras.size());
    return result;
}

Result Cases::decode() {
    if (!backend_.open_inlet()) return {.skipped = "the CPU has no NVDEC"};
    if (video_.empty()) return {.skipped = "it needs a clip: --video FILE"};
    const SourceInfo clip = open_video(video_, {.inlet = backend_.open_inlet()})->info();
    if (!clip.format.ends_with("NVDEC"))
        return {.skipped = fmt::format("this GPU does not decode {} ({}, {} x {})", video_, clip.format, clip.size.x,
                                       clip.size.y)};
    const std::vector<std::uint64_t> expected = fingerprints_of(backend_, video_);

    const auto open_stream = [&](std::size_t /*camera*/, const std::shared_ptr<Inlet>& inlet) {
        const SourceOptions options{.threads = std::clamp(cpu::cores() / scale_.cameras, 1, 8), .inlet = inlet};
        return std::make_unique<LoopedSource>(admitted(open_video(video_, options), inlet));
    };
    const Footage& sky = footage(Activity::sky);
    Result result = with_vulkan(backend_, [&](const Gpu& gpu, const auto& used_bytes) -> Result {
        Engine engine(scene_of(sky, Film::settings(sky)), backend_, {Task::watch, {}, open_stream});
        OffscreenView view(gpu, backend_, engine, full_hd / scale_.view_shrink);
        std::size_t played = 0;
        // At some moment, as a background soon learns a short clip that is played again and again.
        CameraSet moved;
        const auto verify_frames = [&] {
            for (std::size_t camera = 0; const FramePtr& frame : engine.aligner().frames()) {
                if (!frame || frame->fingerprint != expected[played % expected.size()])
                    throw Error("NVDEC's frame {} is not a software decoder's", played);
                moved.add_if(engine.moment()->states[camera].changed_share > 0, camera);
                ++camera;
            }
            ++played;
        };
        Result timed{.ms = play_ms(engine, view, verify_frames), .gpu_bytes = used_bytes()};
        if (moved != CameraSet::below(sky.cameras.size())) throw Error("a camera has had no motion");
        return timed;
    });
    if (result.skipped.empty()) result.baseline_ms = decoders_alone_ms(backend_, open_stream, sky.cameras.size());
    return result;
}

}  // namespace vs::bench
