// The case that gives an engine the messages of many nodes.
#include <algorithm>
#include <chrono>
#include <numbers>
#include <numeric>
#include <random>

#include "bench/cases/cases.hpp"
#include "bench/cases/scratch_folder.hpp"
#include "bench/cases/verify.hpp"
#include "core/geometry/turns.hpp"
#include "core/settings.hpp"
#include "cpu/parallel.hpp"
#include "engine/keeping/keeper.hpp"
#include "engine/nodes/relayed.hpp"
#include "io/points/dots.hpp"

namespace vs::bench {
namespace {

constexpr glm::ivec2 picture(1920, 1080);
constexpr int second_frames = static_cast<int>(Film::frame_rate);
/// Long enough for the history to fill, and for the tracker to smooth its first rows.
constexpr int played_frames = 250;
constexpr int flakes = 10;
constexpr float noise_px = 0.3F;
/// Each camera's aim is off by up to this much about each axis, so the rig has to be followed.
constexpr double misaim_px = 1.5;

/// What the nodes see. Each target flies in a level circle, about three pixels a frame.
class Sky {
public:
    explicit Sky(const Scale& scale) : footage_(stage_footage(Activity::sky, {scale.nodes, picture, scale.grid})) {
        footage_.flakes = flakes;
        footage_.calibration.resolution = picture;
        true_cameras_ = footage_.cameras;
        std::minstd_rand random(1);
        const auto any = [&] { return glm::dvec3{swing(random), swing(random), swing(random)}; };
        for (Camera& camera : true_cameras_) turn_by(camera.pose, any() * (misaim_px / camera.lens.focal.x));
        footage_.targets.resize(static_cast<std::size_t>(scale.node_targets));
        for (glm::dvec3& middle : footage_.targets) {
            middle = footage_.grid.center + any() * glm::dvec3(400, 400, 200);
            turns_.push_back(
                {std::numbers::pi * swing(random), (random() % 2 == 0 ? 1 : -1) * (1 + swing(random) / 4)});
        }
    }

    [[nodiscard]] const Footage& footage() const { return footage_; }
    [[nodiscard]] std::vector<glm::dvec3> targets(int frame) const {
        constexpr double radius_m = 100, step_m = 2.5;
        std::vector<glm::dvec3> places = footage_.targets;
        for (std::size_t index = 0; index < places.size(); ++index) {
            const double angle = turns_[index].start + turns_[index].pace * frame * step_m / radius_m;
            places[index] += radius_m * glm::dvec3(std::cos(angle), std::sin(angle), 0);
        }
        return places;
    }
    [[nodiscard]] std::string message(std::span<const glm::dvec3> targets, std::size_t camera, int frame) const {
        std::minstd_rand random(1 + 7919 * (frame * max_cameras + camera));
        node::Spots spots{.node = 1,
                          .number = static_cast<std::uint32_t>(frame),
                          .time_s = frame / Film::frame_rate,
                          .period_s = static_cast<float>(1 / Film::frame_rate),
                          .changed_share = 1e-3F,
                          .size = picture};
        const auto add = [&](glm::vec2 pixel) {
            pixel += noise_px * glm::vec2{swing(random), swing(random)};
            if (is_in_picture(pixel, picture))
                spots.spots.push_back({.pixel = pixel,
                                       .covariance = {square(noise_px), 0, square(noise_px)},
                                       .radius_px = 2,
                                       .contrast = 100});
        };
        for (const glm::dvec3& target : targets) {
            if (const std::optional<glm::vec2> pixel = true_cameras_[camera].project(target)) add(*pixel);
        }
        for (const glm::dvec2 flake : Film::flakes(footage_, camera, Film::empty_frames + frame)) add(flake);
        return node::encode(std::move(spots));
    }

private:
    struct Turn {
        double start, pace;
    };

    /// From -1 to 1.
    static double swing(std::minstd_rand& random) { return static_cast<double>(random() % 20'001) / 10'000 - 1; }

    Footage footage_;
    std::vector<Camera> true_cameras_;
    std::vector<Turn> turns_;
};

/// The milliseconds that each moment takes, from the bytes of its messages to the store's queue.
std::vector<double> play(Backend& backend, const Sky& sky, int length, int threads) {
    const Footage& footage = sky.footage();
    const std::size_t count = footage.cameras.size();
    Scene scene = scene_of(footage, Film::settings(footage));
    // The addresses say that these are nodes. Their frames are pushed, so nothing is connected.
    for (SceneCamera& camera : scene.cameras) camera.source = {"mqtt://broker.invalid/bench"};
    const auto no_source = [](std::size_t /*camera*/, const std::shared_ptr<Inlet>& /*inlet*/) { return nullptr; };
    Engine engine(std::move(scene), backend, {.make_source = no_source, .needs_volume = false, .mends_start = true});
    const ScratchFolder folder;
    Keeper keeper(StoreWriter::open(folder / "centre.db"), {});
    keeper.start_live(engine);

    struct Link {
        std::string message;
        Dots dots;
        std::shared_ptr<CropOrders> orders = std::make_shared<CropOrders>();
    };
    std::vector<Link> links(count);
    for (Link& link : links) link.dots.draws = false;
    std::vector<FramePtr> frames(count);
    const std::vector<double> on_time(count);
    std::vector<double> times_ms;
    std::int64_t rows = 0;
    for (int frame = 0; frame < length; ++frame) {
        const std::vector<glm::dvec3> targets = sky.targets(frame);
        cpu::for_each_index(static_cast<int>(count), 1,
                            [&](std::size_t camera) { links[camera].message = sky.message(targets, camera, frame); });
        const auto start = std::chrono::steady_clock::now();
        cpu::with_threads(threads, [&] {
            // A centre does this on a thread for each camera.
            cpu::for_each_index(static_cast<int>(count), 1, [&](std::size_t camera) {
                Link& link = links[camera];
                frames[camera] =
                    relayed_frame(link.dots, std::get<node::Spots>(node::decode(link.message)), nullptr, link.orders);
                link.orders->take_unsent();
            });
            engine.step(frame / Film::frame_rate, frames, on_time);
        });
        times_ms.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
        rows += std::ranges::count_if(engine.moment()->tracks, &TrackState::is_reported);
    }
    keeper.finish(engine);
    constexpr double gate_m = 3;
    verify_tracks(footage, sky.targets(length - 1), engine.moment()->tracks, gate_m);
    const std::int64_t stored = TrackStore(folder / "centre.db").counts().points;
    if (stored != rows) throw Error("the store has {} of {} rows", stored, rows);
    return times_ms;
}

double mean_of(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// A centre may fall behind by a second before it drops frames.
double in_slowest_second(std::span<const double> times_ms) {
    double most_ms = 0;
    for (std::size_t first = 0; first + second_frames <= times_ms.size(); ++first)
        most_ms = std::max(most_ms, mean_of(times_ms.subspan(first, second_frames)));
    return most_ms;
}

}  // namespace

Result Cases::centre() {
    if (scale_.nodes < 3) return {.skipped = needs_three};
    const Sky sky(scale_);
    const std::vector<double> times_ms = play(backend_, sky, played_frames, cpu::cores());
    const std::span all(times_ms);
    return {.ms = in_slowest_second(all),
            .baseline_ms = in_slowest_second(play(backend_, sky, second_frames, 1)),
            .remark = fmt::format("first second {:.1f}, mean {:.1f}, slowest moment {:.1f}",
                                  mean_of(all.first(second_frames)), mean_of(all), std::ranges::max(all))};
}

}  // namespace vs::bench
