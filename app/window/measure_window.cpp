#include "app/window/measure_window.hpp"

#include <sys/resource.h>

#include <imgui.h>

#include "app/window/controls/notices.hpp"
#include "app/window/reviewing/overview.hpp"
#include "app/window/reviewing/reviewer.hpp"
#include "app/window/reviewing/selection.hpp"
#include "app/window/viewer.hpp"
#include "app/window/workspace.hpp"
#include "bench/timing.hpp"
#include "core/base/clock.hpp"
#include "core/base/error.hpp"
#include "engine/keeping/stored_scene.hpp"
#include "render/vulkan/gpu.hpp"

namespace vs {
namespace {

void expect(bool holds, const char* what) {
    if (!holds) throw Error("the window shows a wrong {}", what);
}

double peak_mb() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

}  // namespace

void measure_window(const BackendChoice& choice, const Path& file, int tracks, const bench::TellFigure& tell) {
    SystemClock clock;
    const double start_s = clock.now_s();
    const Instance instance;
    const Gpu gpu(instance, choice.backend->uuid(), {});
    Viewer viewer(gpu, choice, {});
    Workspace& work = viewer.workspace();
    viewer.open_and_wait(load_scene_or_store(file), std::nullopt);
    viewer.still({1600, 900}, true, std::nullopt);
    tell({"window-open", 1e3 * (clock.now_s() - start_s), "ms"});
    expect(std::ssize(work.list.ids()) == tracks, "list");

    const double opened_s = clock.now_s();
    work.overview.shows_density = true;
    while (!work.overview.result() || !work.overview.result()->density) {
        clock.sleep(0.02, {});
        work.overview.update();
        work.notices.throw_first_error();
    }
    viewer.still({1600, 900}, true, std::nullopt);
    tell({"window-all", 1e3 * (clock.now_s() - opened_s), "ms"});
    expect(std::cmp_equal(work.overview.result()->tracks, tracks), "density");
    work.overview.shows_paths = work.overview.shows_density = false;
    viewer.still({1600, 900}, true, std::nullopt);

    // Each until the frame that shows it is on its way.
    const auto measure = [&](const char* name, const std::function<void()>& act) {
        tell({name, bench::median_ms([&] {
                  work.list.query() = {};
                  viewer.still({1600, 900}, true, std::nullopt);
                  const double before_s = clock.now_s();
                  act();
                  viewer.frame(1, nullptr);
                  return 1e3 * (clock.now_s() - before_s);
              }),
              "ms"});
    };
    measure("window-filter", [&] {
        work.list.query() = {
            .height_m = {40, 120}, .speed = {5, 15}, .zone = "rotor", .order = TrackQuery::Order::speed};
    });
    for (const int id : work.list.ids()) {
        const double speed = work.list.row(id).value().track.summary.speed;
        expect(speed >= 5 && speed <= 15, "filter");
    }
    measure("window-sort", [&] { work.list.query().order = TrackQuery::Order::speed; });
    measure("window-next", [&] { work.reviewer.step(true); });
    expect(work.selection.id() != 0, "track");
    tell({"window-memory", peak_mb(), "MB"});
}

}  // namespace vs
