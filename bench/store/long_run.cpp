#include <random>

#include "bench/store/store_bench.hpp"
#include "core/base/error.hpp"
#include "engine/keeping/keeper.hpp"
#include "engine/keeping/store_choice.hpp"
#include "io/points/dots.hpp"

namespace vs::bench {
namespace {

constexpr int rate = 5, frames_a_minute = 60 * rate;
constexpr double flight_s = 8;

constexpr const char* scene_text = R"(
format = 2
zone = [{name = "rotor", center = [0, 0, 30], radius = 8}]
volume = {center = [0, 0, 30], size = [16, 16, 16], voxel = 5}
camera = [{source = "a.csv", position = [0, -60, 2], look_at = [0, 0, 30], resolution = [640, 480], fov = 60},
          {source = "b.csv", position = [55, 30, 2], look_at = [0, 0, 30], resolution = [640, 480], fov = 60},
          {source = "c.csv", position = [-55, 30, 2], look_at = [0, 0, 30], resolution = [640, 480], fov = 60}]
)";

class Flights final : public Source {
public:
    Flights(const SceneCamera& camera, bool fails, int hours)
        : camera_{camera.pose, make_lens(camera.calibration, nominal_size(camera.calibration))},
          fails_(fails),
          info_{.size = camera_.lens.size, .frame_rate = rate, .duration_s = 3600.0 * hours} {}

    [[nodiscard]] const SourceInfo& info() const override { return info_; }
    void seek(double time_s) override { frame_ = std::max(static_cast<int>(time_s * rate), 0); }

    FramePtr next() override {
        const auto is_out = [](int minute, bool fails) {
            return minute % 60 == 30 || (fails && minute % 60 / 10 == 1);
        };
        while (is_out(frame_ / frames_a_minute, fails_)) ++frame_;
        const int minute = frame_ / frames_a_minute;
        const double time_s = static_cast<double>(frame_++) / rate;
        if (time_s >= info_.duration_s) return nullptr;
        std::vector<Observation> points;
        if (const double age_s = time_s - 60 * minute - 20; age_s >= 0 && age_s < flight_s) {
            const glm::dvec3 way{std::cos(minute), std::sin(minute), 0.1 * std::sin(3.0 * minute)};
            const auto pixel = camera_.project(glm::dvec3(0, 0, 30) + way * (4 * (age_s - flight_s / 2)));
            std::normal_distribution<float> noise(0, 0.3F);
            if (pixel) points.push_back(plain_point(*pixel + glm::vec2{noise(random_), noise(random_)}));
        }
        return dots_.frame_of(points, info_.size, time_s);
    }

private:
    Camera camera_;
    bool fails_;
    SourceInfo info_;
    int frame_ = 0;
    std::mt19937 random_{static_cast<unsigned>(camera_.pose.position.x + 100)};
    Dots dots_;
};

}  // namespace

void measure_long_run(Backend& backend, const Path& file, int hours, const TellFigure& tell) {
    const Scene scene = parse_scene(scene_text, file);
    const SourceMaker make_source = [&](std::size_t camera, const std::shared_ptr<Inlet>& /*inlet*/) {
        return std::make_unique<Flights>(scene.cameras[camera], camera == 2, hours);
    };
    Engine engine(scene, backend, {.make_source = make_source, .needs_volume = false});
    Keeper keeper(open_named_store(file, footage_of(engine)), {});
    keeper.start_anew(engine, true);
    const double part_s = 3600.0 * hours / 7;
    for (int part = 1; const MomentPtr moment = engine.step();) {
        if (moment->time_s < part * part_s - 1) continue;
        tell({fmt::format("memory-{}/7", part++), resident_mb(), "MB"});
    }
    keeper.finish(engine);

    TrackStore store(file);
    double outages_s = 0;
    for (const Effort& effort : store.effort()) outages_s += effort.cameras == 0 ? effort.end_s - effort.start_s : 0;
    const auto passes = static_cast<double>(store.find({.zone = "rotor"}).size());
    tell({"flights-kept", 100 * passes / (59 * hours), "%"});
    if (std::abs(passes / (59 * hours) - 1) > 0.02 || std::abs(outages_s / hours - 60) > 1)
        throw Error("the store has {} of {} flights, and {:.0f} of {} s of outages", passes, 59 * hours, outages_s,
                    60 * hours);
}

}  // namespace vs::bench
