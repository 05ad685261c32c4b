// The cases that run the whole pipeline, up to a drawn view.
#include <chrono>

#include <glm/geometric.hpp>

#include "bench/cases.hpp"
#include "bench/stand.hpp"
#include "bench/timing.hpp"
#include "bench/with_vulkan.hpp"
#include "core/error.hpp"
#include "core/inlet.hpp"
#include "core/world/kernels.hpp"
#include "io/admitted.hpp"
#include "io/video/sources.hpp"
#include "pipeline/aligner.hpp"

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

int cores() {
    return static_cast<int>(std::thread::hardware_concurrency());
}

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

/// Of the targets inside the picture that three cameras see, nine in ten must pass `test`.
template <class Test>
void verify_targets(const Footage& footage, std::span<const glm::dvec3> targets, const char* what, const Test& test) {
    int seen = 0;
    int passed = 0;
    for (const glm::dvec3& target : targets) {
        if (std::ranges::count_if(footage.cameras, [&](const Camera& camera) { return camera.sees(target); }) <
            std::min<std::ptrdiff_t>(3, std::ssize(footage.cameras)))
            continue;
        ++seen;
        passed += test(target) ? 1 : 0;
    }
    if (10 * passed < 9 * seen) throw Error("only {} of {} targets are {}", passed, seen, what);
}

void verify_view(Stand& stand, const Picture& picture, const Footage& footage, std::span<const glm::dvec3> targets) {
    constexpr std::uint32_t above_empty = 60;
    verify_targets(footage, targets, "drawn", [&](glm::dvec3 target) {
        if (!stand.viewpoint().sees(target)) return false;
        const glm::ivec2 at = *stand.viewpoint().project(target) + 0.5F;
        return (row_of(picture.pixels.data(), picture.size.x, at.y)[at.x] & 0xFFU) > above_empty;
    });
}

void verify_every_camera_moves(Stand& stand, const Footage& footage) {
    const std::array changed = stand.processor().changed_pixels();
    for (std::size_t camera = 0; camera < footage.cameras.size(); ++camera) {
        if (changed[camera] == 0) throw Error("camera {} has no motion", camera);
    }
}

void verify_film(Stand& stand, const Footage& footage, int frame) {
    const std::vector<glm::dvec3> targets = Film::targets(footage, frame);
    verify_every_camera_moves(stand, footage);
    verify_targets(footage, targets, "tracked", [&](glm::dvec3 target) {
        return std::ranges::any_of(stand.processor().tracks(), [&](const Track& track) {
            return track.id != 0 &&
                   glm::distance(track.state.position, target) < stand.processor().settings().targets.max_size / 2;
        });
    });
    stand.wait();
    stand.with_scenery = false;
    stand.redraw_ms();
    verify_view(stand, stand.read_back(), footage, targets);
}

/// It has one canvas, so each frame has to be copied before the next is asked for.
class FilmSource final : public Source {
public:
    FilmSource(const Footage& footage, std::size_t camera, Buffer canvas)
        : canvas_(std::move(canvas)),
          film_(footage, camera, canvas_.as<std::uint8_t>()),
          info_{footage.cameras[camera].lens.size, Film::frame_rate} {}

    [[nodiscard]] const SourceInfo& info() const override { return info_; }
    FramePtr next() override {
        *frame_ = film_.shoot(count_++);
        return frame_;
    }
    void seek(double time_s) override { count_ = static_cast<int>(std::max(time_s, 0.0) * Film::frame_rate); }

private:
    Buffer canvas_;
    Film film_;
    SourceInfo info_;
    std::shared_ptr<Frame> frame_ = std::make_shared<Frame>();
    int count_ = 0;
};

/// Plays a clip again and again. Its frames are the inlet's own, and may be given other times.
class LoopedSource final : public Source {
public:
    explicit LoopedSource(std::unique_ptr<Source> clip) : clip_(std::move(clip)) {}

    [[nodiscard]] const SourceInfo& info() const override { return clip_->info(); }
    FramePtr next() override {
        FramePtr frame = clip_->next();
        if (!frame) {
            clip_->seek(1e-4);  // to 0 would open the file and its decoder anew
            frame = clip_->next();
        }
        if (frame) std::const_pointer_cast<Frame>(frame)->time_s = count_++ / info().frame_rate;
        return frame;
    }
    void seek(double /*time_s*/) override { throw std::logic_error("a looped clip cannot seek"); }

private:
    std::unique_ptr<Source> clip_;
    int count_ = 0;
};

Buffer allocate_paged(std::size_t bytes) {
    return {{::operator new(bytes), [](void* memory) { ::operator delete(memory); }}, bytes};
}

void advance(Aligner& aligner) {
    if (!aligner.next_time()) throw Error("the clip cannot be played again");
    aligner.advance();
}

double play_ms(Aligner& aligner, Stand& stand) {
    return throughput_ms([&] {
        advance(aligner);
        stand.show(aligner.frames(), aligner.time_s());
    });
}

/// The first frames, as the GPU has them, must be those of a software decoder.
void verify_decoding(Backend& backend, const Path& video) {
    const auto expected = open_video(video, {.threads = std::clamp(cores(), 1, 8)});
    const auto found = open_video(video, {.inlet = backend.open_inlet()});
    std::vector<std::byte> luma;
    for (int frame = 0; frame < 3; ++frame) {
        const FramePtr right = expected->next();
        const FramePtr got = found->next();
        if (!right && !got) return;
        if (!right || !got || got->planes.size != right->planes.size) throw Error("NVDEC's frame {} is amiss", frame);
        const Planes& planes = got->planes;
        luma.resize(static_cast<std::size_t>(planes.luma_pitch) * static_cast<std::size_t>(planes.size.y));
        backend.download(planes.luma, luma);
        for (int y = 0; y < planes.size.y; ++y) {
            if (std::memcmp(row_of(luma.data(), planes.luma_pitch, y),
                            row_of(right->planes.luma, right->planes.luma_pitch, y),
                            static_cast<std::size_t>(planes.size.x) * planes.sample_bytes) != 0)
                throw Error("row {} of NVDEC's frame {} is not a software decoder's", y, frame);
        }
    }
}

/// What the decoders give when nothing else runs: the time for a frame from every stream.
double decoders_alone_ms(std::vector<Aligner::Input> inputs) {
    Aligner aligner(std::move(inputs));
    return throughput_ms([&] { advance(aligner); });
}

}  // namespace

Result Rig::march() {
    const Footage& sky = footage(Scene::sky);
    return with_vulkan(backend_, [&](const Gpu& gpu, const auto& /*used_bytes*/) -> Result {
        if (gpu.info().limits.timestampComputeAndGraphics != VK_TRUE) return {.skipped = "the device has no timer"};
        Stand stand(gpu, backend_, sky.cameras, sky.settings, 2 * full_hd / scale_.view_shrink);
        stand.with_scenery = false;
        for (std::size_t moment = 0; moment < 2; ++moment)
            stand.show(place_frames(backend_, sky, moment), static_cast<double>(moment));
        const double ms = median_ms([&] { return stand.redraw_ms(); });
        const Picture picture = stand.read_back();
        verify_every_camera_moves(stand, sky);
        verify_view(stand, picture, sky, sky.targets);
        const double baseline_ms = median_ms([&] { return stand.redraw_unskipped_ms(); });
        if (stand.read_back().pixels != picture.pixels) throw Error("skipping empty space changes the picture");
        return {.ms = ms, .baseline_ms = baseline_ms};
    });
}

Result Rig::frame(bool overlapped) {
    const Footage& sky = footage(Scene::sky);
    Result result = with_vulkan(backend_, [&](const Gpu& gpu, const auto& used_bytes) -> Result {
        Stand stand(gpu, backend_, sky.cameras, Film::settings(sky), full_hd / scale_.view_shrink);
        std::vector<std::unique_ptr<FilmSource>> films;
        // Pinned, so that making the frames does not sweep them through this thread's caches.
        const std::shared_ptr<Inlet> inlet = backend_.open_inlet();
        const std::size_t bytes = Film::canvas_bytes(scale_.picture);
        for (std::size_t camera = 0; camera < sky.cameras.size(); ++camera) {
            Buffer canvas = inlet ? inlet->allocate_pinned(bytes) : allocate_paged(bytes);
            films.push_back(std::make_unique<FilmSource>(sky, camera, std::move(canvas)));
        }
        std::vector<Buffer> stores(films.size() * run_frames);
        const std::size_t pixels = sky.pictures[0][0].size();
        std::vector<std::vector<FramePtr>> sets(run_frames);
        int count = 0;
        // Puts that many sets of frames on the device, and then times them, up to the end of the last one's view.
        const auto play_ms_each = [&](std::size_t length) {
            for (std::size_t set = 0; set < length; ++set) {
                sets[set].clear();
                for (std::size_t camera = 0; camera < films.size(); ++camera) {
                    Frame frame = *films[camera]->next();
                    Buffer& store = stores[set * films.size() + camera];
                    // The CPU would read it from the canvas, which the next frame changes.
                    if (!inlet) frame.planes.luma = send_to(backend_, std::span(frame.planes.luma, pixels), store);
                    frame.planes = backend_.upload(frame.planes, store);
                    frame.on_device = true;
                    sets[set].push_back(std::make_shared<Frame>(frame));
                }
                stand.processor().changed_pixels();  // waits for those copies
            }
            const Clock::time_point start = Clock::now();
            for (std::size_t set = 0; set < length; ++set) stand.show(sets[set], count++ / Film::frame_rate);
            stand.wait();
            return ms_since(start) / static_cast<double>(length);
        };
        // The background model never reads an earlier frame, so one set is all the memory that the pipeline needs.
        while (count < warm_up_frames) play_ms_each(1);
        Result timed{.gpu_bytes = used_bytes()};
        timed.ms = overlapped ? median_of_runs([&] { return play_ms_each(run_frames); })
                              : median_ms([&] { return play_ms_each(1); });
        verify_film(stand, sky, count - 1);
        return timed;
    });
    if (result.skipped.empty()) {
        const Timed<Dense>& rays = baseline_rays(Scene::sky);
        result.baseline_ms = rays.ms + baseline_.count_peaks(rays.value).ms + baseline_.histogram(rays.value).ms;
    }
    return result;
}

Result Rig::upload(bool pinned) {
    if (!backend_.open_inlet()) return {.skipped = "the CPU reads frames where they are"};
    const Footage& sky = footage(Scene::sky);
    const std::size_t bytes = Film::canvas_bytes(scale_.picture);
    Result result = with_vulkan(backend_, [&](const Gpu& gpu, const auto& used_bytes) -> Result {
        Stand stand(gpu, backend_, sky.cameras, Film::settings(sky), full_hd / scale_.view_shrink);
        std::vector<Aligner::Input> inputs;
        for (std::size_t camera = 0; camera < sky.cameras.size(); ++camera) {
            const std::shared_ptr<Inlet> inlet = backend_.open_inlet();
            Buffer canvas = pinned ? inlet->allocate_pinned(bytes) : allocate_paged(bytes);
            inputs.push_back({admitted(std::make_unique<FilmSource>(sky, camera, std::move(canvas)), inlet)});
        }
        Aligner aligner(std::move(inputs));
        Result timed{.ms = play_ms(aligner, stand), .gpu_bytes = used_bytes()};
        verify_film(stand, sky, static_cast<int>(std::lround(aligner.time_s() * Film::frame_rate)));
        return timed;
    });
    result.baseline_ms = bare_copy_ms(sky.pictures[0][0].size(), sky.cameras.size());
    return result;
}

Result Rig::decode() {
    if (!backend_.open_inlet()) return {.skipped = "the CPU has no NVDEC"};
    if (video_.empty()) return {.skipped = "it needs a clip: --video FILE"};
    const SourceInfo clip = open_video(video_, {.inlet = backend_.open_inlet()})->info();
    if (!clip.format.ends_with("NVDEC"))
        return {.skipped = fmt::format("this GPU does not decode {} ({}, {} x {})", video_, clip.format, clip.size.x,
                                       clip.size.y)};
    verify_decoding(backend_, video_);

    const auto open_streams = [&] {
        std::vector<Aligner::Input> inputs;
        for (int camera = 0; camera < scale_.cameras; ++camera) {
            const SourceOptions options{.threads = std::clamp(cores() / scale_.cameras, 1, 8),
                                        .inlet = backend_.open_inlet()};
            inputs.push_back({std::make_unique<LoopedSource>(admitted(open_video(video_, options), options.inlet))});
        }
        return inputs;
    };
    const Footage& sky = footage(Scene::sky);
    Result result = with_vulkan(backend_, [&](const Gpu& gpu, const auto& used_bytes) -> Result {
        std::vector<Camera> cameras = sky.cameras;
        for (Camera& camera : cameras) camera.lens = workload_lens(clip.size);
        Stand stand(gpu, backend_, cameras, Film::settings(sky), full_hd / scale_.view_shrink);
        Aligner aligner(open_streams());
        Result timed{.ms = play_ms(aligner, stand), .gpu_bytes = used_bytes()};
        const std::array changed = stand.changed_in_all();
        for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
            if (aligner.used(camera) != played_frames || changed[camera] != changed[0])
                throw Error("camera {} did not see the same motion as the others", camera);
        }
        return timed;
    });
    if (result.skipped.empty()) result.baseline_ms = decoders_alone_ms(open_streams());
    return result;
}

}  // namespace vs::bench
