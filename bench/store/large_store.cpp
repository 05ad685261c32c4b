#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <random>
#include <utility>

#include "bench/store/store_bench.hpp"
#include "bench/timing.hpp"
#include "core/base/error.hpp"
#include "engine/keeping/store_choice.hpp"
#include "engine/tools/report.hpp"
#include "scene/scene.hpp"
#include "store/reviews.hpp"

namespace vs::bench {
namespace {

constexpr int points_a_track = 100;
constexpr double period_s = 0.04, between_s = 6;

constexpr const char* scene_text = R"(
format = 2
zone = [{name = "rotor", center = [0, 0, 90], radius = 40},
        {name = "field", polygon = [[-80, -80], [0, -80], [0, 0], [-80, 0]], heights = [0, 50]}]
volume = {center = [0, 0, 80], size = [152, 152, 88], voxel = 2}
site.origin = [52, 9, 60]
)";

template <class Work>
double ms_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void expect(bool holds, const char* what) {
    if (!holds) throw Error("the store gives a wrong {}", what);
}

}  // namespace

double resident_mb() {
    double size = 0;
    double resident = 0;
    std::ifstream("/proc/self/statm") >> size >> resident;
    return resident * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

void make_store(const Path& file, int tracks) {
    constexpr double utc_zero_s = 1.75e9;
    const std::unique_ptr<StoreWriter> writer = open_named_store(file, {});
    writer->begin_live();
    Batch batch;
    batch.setups.push_back(
        {0, "scene", std::make_shared<Scene>(parse_scene(scene_text, file, {}, IfEmpty::allow)), true, {}, utc_zero_s});
    std::mt19937 random(1);
    const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    for (int id = 1; id <= tracks; ++id) {
        const double start_s = (id - 1) * between_s;
        const glm::dvec3 from{between(-100, 100), between(-100, 100), between(10, 150)};
        const glm::dvec3 velocity{between(-12, 12), between(-12, 12), between(-2, 2)};
        const auto span_m = static_cast<float>(between(0.2, 2));
        for (int step = 0; step < points_a_track; ++step) {
            const double age_s = step * period_s;
            batch.points.push_back(
                {{start_s + age_s, id, from + velocity * age_s, velocity, CameraSet(7), 100, 0.1F, span_m, 5},
                 utc_zero_s});
        }
        batch.add({start_s, start_s + between_s, 3, 0, true});
        if (id % 500 == 0 || id == tracks) writer->write(std::exchange(batch, {}));
    }
}

void measure_store(const Path& file, int tracks, const TellFigure& tell) {
    std::optional<TrackStore> opened;
    std::vector<int> ids;
    tell({"open", ms_of([&] {
              TrackStore& store = opened.emplace(file);
              expect(store.scene().zones.size() == 2 && !store.completeness().is_partial && store.labels().empty(),
                     "scene");
              expect(store.counts().points == std::int64_t{tracks} * points_a_track, "count");
              ids = store.find({});
          }),
          "ms"});
    expect(std::ssize(ids) == tracks, "list");
    TrackStore& store = opened.value();

    using Order = TrackQuery::Order;
    const auto measure = [&](const char* name, const TrackQuery& query) {
        tell({name, median_ms([&] { return ms_of([&] { ids = store.find(query); }); }), "ms"});
    };
    measure("sort", {.order = Order::speed, .is_descending = true});
    expect(store.track(ids.front()).value().summary.speed >= store.track(ids.back()).value().summary.speed, "order");
    measure("sort-nearest", {.order = Order::nearest});
    measure("filter", {.height_m = {40, 120}, .speed = {5, 15}, .span_m = {0.5, 2}, .order = Order::height});
    measure("filter-zone", {.zone = "rotor", .order = Order::start});
    expect(ids.empty() || !store.events(ids[0]).empty(), "zone");

    Reviews reviews(store);
    tell({"review", median_ms([&] { return ms_of([&] { reviews.judge(tracks / 2 + 1, Judgement::kept); }); }), "ms"});
    while (reviews.undo() != 0) continue;
    std::int64_t points = 0;
    tell({"read-all", ms_of([&] {
              store.for_each_point({.with_rejected = false}, TrackStore::PointOrder::any,
                                   [&](const StoredPoint&) { ++points; });
          }),
          "ms"});
    expect(points == std::int64_t{tracks} * points_a_track, "number of points");
    tell({"memory", resident_mb(), "MB"});
    const Path page = Path(file).replace_extension(".html");
    tell({"report", ms_of([&] { write_report(store, page, {}, {}); }), "ms"});
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    tell({"peak-memory", static_cast<double>(usage.ru_maxrss) * 1024 / 1e6, "MB"});
    tell({"report-file", static_cast<double>(file_size(page)) / 1e6, "MB"});
    tell({"file", static_cast<double>(file_size(file)) / 1e6, "MB"});
}

}  // namespace vs::bench
