#include "app/window/measure_wall.hpp"

#include <chrono>

#include <glm/common.hpp>

#include "app/window/viewer.hpp"
#include "app/window/viewing/player_state.hpp"
#include "app/window/workspace.hpp"
#include "bench/cases/with_vulkan.hpp"
#include "bench/timing.hpp"
#include "bench/workload/workload.hpp"
#include "core/results/inspection.hpp"
#include "core/settings.hpp"
#include "engine/engine.hpp"
#include "io/source/admitted.hpp"
#include "render/still.hpp"

namespace vs {
namespace {

/// Until the targets have tracks with trails.
constexpr int played_frames = 40;

/// Its frames have their own pixels, as the CPU reads them where they are.
class FilmedCamera final : public Source {
public:
    FilmedCamera(const bench::Footage& footage, std::size_t camera)
        : info_{footage.cameras[camera].lens.size, bench::Film::frame_rate, 60},
          canvas_(bench::Film::canvas_bytes(info_.size)),
          film_(footage, camera, canvas_.data()) {}

    [[nodiscard]] const SourceInfo& info() const override { return info_; }
    FramePtr next() override {
        const std::shared_ptr<OwnFrame> frame = frames_.take();
        static_cast<Frame&>(*frame) = film_.shoot(count_++);
        frame->luma.assign(frame->planes.luma, row_of(frame->planes.luma, info_.size.x, info_.size.y));
        frame->planes.luma = frame->luma.data();
        return frame;
    }
    void seek(double time_s) override { count_ = static_cast<int>(std::max(time_s, 0.0) * info_.frame_rate + 1e-3); }

private:
    struct OwnFrame : Frame {
        std::vector<std::uint8_t> luma;
    };

    SourceInfo info_;
    std::vector<std::uint8_t> canvas_;
    bench::Film film_;
    Pool<OwnFrame> frames_;
    int count_ = 0;
};

template <class Work>
double ms_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// As a plain viewer would do it on the host, for a pane that is not turned.
std::vector<int> shrunk(const Planes& planes, const Pane& pane) {
    const double step = pane.map.step();
    const auto span_of = [&](int axis, int texel) {
        const double from = pane.map.origin[axis] + texel * step;
        const int last = planes.size[axis] - 1;
        const int low = std::clamp(static_cast<int>(from + std::min(step, 1.0) / 2), 0, last);
        return std::pair(low, step <= 1 ? low + 1 : std::clamp(static_cast<int>(from + step + 0.5), low + 1, last + 1));
    };
    std::vector<int> levels;
    for (int y = 0; y < pane.size.y; ++y) {
        const auto [top, bottom] = span_of(1, y);
        for (int x = 0; x < pane.size.x; ++x) {
            const auto [left, right] = span_of(0, x);
            int sum = 0;
            for (int v = top; v < bottom; ++v) {
                for (int u = left; u < right; ++u) sum += row_of(planes.luma, planes.luma_pitch, v)[u];
            }
            levels.push_back(sum / ((right - left) * (bottom - top)));
        }
    }
    return levels;
}

/// Returns the baseline's time for it.
double verify_pane(const Picture& window, const Pane& pane, const bench::Footage& footage, double time_s) {
    FilmedCamera camera(footage, pane.camera);
    camera.seek(time_s);
    const FramePtr frame = camera.next();
    const glm::dvec2 end = pane.map.to_picture(pane.size.x, pane.size.y);
    const glm::dvec2 missing = glm::abs(glm::dvec2(pane.map.origin)) + glm::abs(end - glm::dvec2(frame->planes.size));
    if (std::max(missing.x, missing.y) > 2 * pane.map.step())
        throw Error("the wall shows only a part of camera {}", pane.camera);
    std::vector<int> expected;
    const double ms = ms_of([&] { expected = shrunk(frame->planes, pane); });
    constexpr int outline_px = 6;  // of the chosen camera
    for (int y = outline_px; y < pane.size.y - outline_px; ++y) {
        for (int x = outline_px; x < pane.size.x - outline_px; ++x) {
            const std::uint32_t pixel =
                row_of(window.pixels.data(), window.size.x, pane.corner.y + y)[pane.corner.x + x];
            if (std::abs(static_cast<int>(pixel & 0xFFU) - row_of(expected.data(), pane.size.x, y)[x]) > 1)
                throw Error("the wall shows camera {} wrongly at {}, {} of its pane", pane.camera, x, y);
        }
    }
    return ms;
}

}  // namespace

bench::Result measure_wall(const BackendChoice& choice, const bench::Scale& scale) {
    const bench::Footage sky = bench::make_footage(bench::Activity::sky, scale);
    const glm::ivec2 size = glm::ivec2(3840, 2160) / scale.view_shrink;
    return bench::with_vulkan(*choice.backend, [&](const Gpu& gpu, const auto& used_bytes) -> bench::Result {
        Viewer viewer(gpu, choice, {}, {.layout = {.middle = Middle::pictures}});
        Workspace& work = viewer.workspace();
        work.player.adjust_engines([&](EngineOptions& options) {
            options.make_source = [&](std::size_t camera, const std::shared_ptr<Inlet>& inlet) {
                return admitted(std::make_unique<FilmedCamera>(sky, camera), inlet);
            };
        });
        viewer.open_and_wait(bench::scene_of(sky, bench::Film::settings(sky)), played_frames / bench::Film::frame_rate);
        viewer.still(size, true, std::nullopt);
        if (choice.backend->uuid() && viewer.describe_handover() != "zero-copy")
            return {.skipped = "its images go by " + viewer.describe_handover()};
        if (work.latest.moment().records.empty()) throw Error("there are no tracks to draw over the pictures");

        // Each time the engine paints the moment afresh, and the window is then drawn to its end.
        bench::Result result{.gpu_bytes = used_bytes()};
        result.ms = bench::median_ms([&] {
            const std::uint64_t before = work.latest.showing().serial;
            const double ms = ms_of([&] {
                work.player.set_playing(false);
                work.player.wait_idle();
                viewer.frame(still_scale(size), nullptr);
                viewer.wait_until_drawn();
            });
            if (work.latest.showing().serial == before) throw Error("the window was not painted again");
            return ms;
        });

        Layers& layers = viewer.preferences().layers;
        layers.motion = layers.detections = layers.tracks = false;
        const Picture window = viewer.still(size, true, std::nullopt);
        const Moment& now = work.latest.moment();
        if (!now.inspection || now.inspection->panes.size() != sky.cameras.size())
            throw Error("the wall lacks a camera");
        for (const Inspection::Painted& painted : now.inspection->panes)
            result.baseline_ms += verify_pane(window, painted.pane, sky, now.time_s);
        return result;
    });
}

}  // namespace vs
