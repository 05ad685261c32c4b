#include "bench/workload/workload.hpp"

#include <algorithm>
#include <numbers>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/settings.hpp"

namespace vs::bench {
namespace {

constexpr double ring_radius_m = 1400;
constexpr double ring_height_m = 2;
constexpr double box_side_m = 3000;
constexpr double box_height_m = 500;
constexpr int target_count = 100;
constexpr int flock_count = 5000;
constexpr int flake_count = 2000;
constexpr int target_side_px = 8;
constexpr int flake_side_px = 3;
constexpr int busy_tile_px = 32;
constexpr int pixels_a_stray = 100'000;

/// A hash stands in for a random generator, so that every standard library draws the same scene.
std::uint32_t scramble(std::uint32_t bits) {
    bits = (bits ^ bits >> 16U) * 0x7FEB352DU;
    bits = (bits ^ bits >> 15U) * 0x846CA68BU;
    return bits ^ bits >> 16U;
}

class Dice {
public:
    explicit Dice(std::uint32_t seed = 0) : count_(seed) {}

    /// From 0 up to, and not including, 1.
    double share() { return scramble(++count_) / 0x1p32; }
    int below(int limit) { return static_cast<int>(share() * limit); }
    std::uint32_t bits() { return scramble(++count_); }

private:
    std::uint32_t count_;
};

constexpr int dim = 100;
constexpr int bright = 160;
/// One and a half times the noise's sigma.
constexpr double faint_levels = 3.4;

void fill_with_noise(std::span<std::uint8_t> pixels, std::uint32_t seed) {
    for (std::uint8_t& pixel : pixels) pixel = static_cast<std::uint8_t>(dim + (scramble(++seed) & 7U));
}

std::vector<std::uint8_t> noisy_picture(glm::ivec2 size, std::uint32_t seed) {
    std::vector<std::uint8_t> picture(static_cast<std::size_t>(size.x) * static_cast<std::size_t>(size.y));
    fill_with_noise(picture, seed);
    return picture;
}

/// The part of a square that is in the picture.
template <class Mark>
void mark_square(glm::ivec2 size, glm::ivec2 corner, int side, const Mark& mark) {
    const glm::ivec2 low = glm::max(corner, 0);
    const glm::ivec2 high = glm::min(corner + side, size);
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x) mark(x, y);
    }
}

bool has_targets(Activity activity) {
    return activity == Activity::sky || activity == Activity::flock || activity == Activity::snow ||
           activity == Activity::faint;
}

/// A smaller picture than 8K is as crowded.
int scaled(int count, glm::ivec2 picture) {
    return static_cast<int>(count * (picture.x / 7680.0) * (picture.y / 4320.0));
}

/// Calls `mark(x, y)` for each pixel that changes.
template <class Mark>
void for_each_change(Activity activity, const Camera& camera, std::span<const glm::dvec3> targets, Dice& dice,
                     const Mark& mark) {
    const glm::ivec2 size = camera.lens.size;
    const auto brighten = [&](glm::ivec2 corner, int side) { mark_square(size, corner, side, mark); };
    if (has_targets(activity)) {
        for (const glm::dvec3& target : targets) {
            if (const auto pixel = camera.project(target)) {
                brighten(glm::ivec2(glm::ceil(*pixel)) - target_side_px / 2, target_side_px);
            }
        }
        for (int stray = 0; stray < size.x * size.y / pixels_a_stray; ++stray) {
            brighten({dice.below(size.x), dice.below(size.y)}, 1);
        }
        return;
    }
    for (int y = 0; y < size.y; y += busy_tile_px) {
        for (int x = 0; x < size.x; x += busy_tile_px) {
            if (activity == Activity::full || dice.share() < 0.1) brighten({x, y}, busy_tile_px);
        }
    }
}

/// Each frame of a film starts at another row of its canvas, which gives it other noise.
constexpr int noise_rows = 61;

/// The length that a pixel covers in the middle of the box.
double pixel_m(const Footage& footage) {
    return std::hypot(ring_radius_m, box_height_m) / footage.cameras[0].lens.focal.x;
}

struct PlacedFrame : Frame {
    Buffer store;
};

}  // namespace

View Footage::view(std::size_t camera) const {
    const Pose& pose = cameras[camera].pose;
    return {grid.to_grid(pose.position), pose.axis(0), pose.axis(1), pose.axis(2), {}, cameras[camera].lens};
}

bool Footage::is_seen(glm::dvec3 target) const {
    return std::ranges::count_if(cameras, [&](const Camera& camera) { return camera.sees(target); }) >=
           std::min<std::ptrdiff_t>(3, std::ssize(cameras));
}

Settings Footage::settings() const {
    return {.grid = grid,
            .motion = {.model = MotionModel::difference, .threshold = change_threshold},
            .projection = {.attenuation = attenuation / grid.voxel}};
}

Scene scene_of(const Footage& footage, const Settings& settings) {
    Scene scene;
    *scene.settings = settings;
    for (const Camera& camera : footage.cameras)
        scene.cameras.push_back(
            {.name = std::to_string(scene.cameras.size()), .pose = camera.pose, .calibration = footage.calibration});
    return scene;
}

Footage stage_footage(Activity activity, const Scale& scale) {
    const glm::dvec3 centre(0, 0, box_height_m);
    Footage footage;
    footage.grid = {centre, glm::ivec3(scale.grid), box_side_m / scale.grid};

    footage.calibration.fov_deg = glm::degrees(1.0);
    if (activity == Activity::lens) {
        footage.calibration.distortion = {-0.1, 0, 0, 0};
        footage.attenuation = static_cast<float>(0.1 * footage.grid.voxel);
    }
    if (activity == Activity::snow) footage.flakes = scaled(flake_count, scale.picture);
    footage.is_faint = activity == Activity::faint;

    Dice dice;
    const int targets = activity == Activity::flock ? scaled(flock_count, scale.picture) : target_count;
    for (int target = 0; has_targets(activity) && target < targets; ++target) {
        const glm::dvec3 share{dice.share(), dice.share(), dice.share()};
        footage.targets.push_back(centre + (share - 0.5) * glm::dvec3(1000, 1000, 600));
    }
    const Lens lens = make_lens(footage.calibration, scale.picture);
    for (int index = 0; index < scale.cameras; ++index) {
        const double angle = 2 * std::numbers::pi * index / scale.cameras;
        const glm::dvec3 position(ring_radius_m * std::cos(angle), ring_radius_m * std::sin(angle), ring_height_m);
        footage.cameras.push_back({{position, rotation_towards(centre - position)}, lens});
    }
    return footage;
}

Footage make_footage(Activity activity, const Scale& scale) {
    Footage footage = stage_footage(activity, scale);
    Dice dice(3 * static_cast<std::uint32_t>(footage.targets.size()));  // where placing them left off
    for (const Camera& camera : footage.cameras) {
        for (auto& moment : footage.pictures) moment.push_back(noisy_picture(scale.picture, dice.bits()));
        for_each_change(activity, camera, footage.targets, dice, [&](int x, int y) {
            std::uint8_t& pixel = row_of(footage.pictures[1].back().data(), scale.picture.x, y)[x];
            pixel = static_cast<std::uint8_t>(bright + (pixel & 7));
        });
    }
    return footage;
}

Film::Film(const Footage& footage, std::size_t camera, std::uint8_t* canvas)
    : footage_(footage), camera_(camera), canvas_(canvas), seed_(scramble(static_cast<std::uint32_t>(camera) + 1)) {
    fill_with_noise({canvas, canvas_bytes(footage.cameras[camera].lens.size)}, seed_);
}

std::size_t Film::canvas_bytes(glm::ivec2 size) {
    return static_cast<std::size_t>(size.x) * static_cast<std::size_t>(size.y + noise_rows);
}

Settings Film::settings(const Footage& footage) {
    const double unit_m = pixel_m(footage);
    return {.grid = footage.grid,
            .projection = {footage.is_faint ? ProjectionMode::faint : ProjectionMode::consensus},
            .targets = {2 * target_side_px * unit_m, 5 * unit_m * frame_rate}};
}

std::vector<glm::dvec3> Film::targets(const Footage& footage, int frame) {
    if (frame < empty_frames) return {};
    std::vector<glm::dvec3> places = footage.targets;
    Dice dice(scramble(target_count));
    for (glm::dvec3& place : places) {
        const double heading = 2 * std::numbers::pi * dice.share();
        place += 3 * pixel_m(footage) * frame * glm::dvec3(0.8 * std::cos(heading), 0.8 * std::sin(heading), 0.6);
    }
    return places;
}

std::vector<glm::dvec2> Film::flakes(const Footage& footage, std::size_t camera, int frame) {
    std::vector<glm::dvec2> places(frame < empty_frames ? 0 : static_cast<std::size_t>(footage.flakes));
    const glm::dvec2 size = footage.cameras[camera].lens.size;
    Dice dice(~scramble(static_cast<std::uint32_t>(camera) + 1));
    for (glm::dvec2& place : places) {
        const glm::dvec2 start = glm::dvec2{dice.share(), dice.share()} * size;
        const glm::dvec2 velocity{6 * dice.share() - 3, 2 + 6 * dice.share()};
        place = glm::mod(start + static_cast<double>(frame) * velocity, size);
    }
    return places;
}

Frame Film::shoot(int frame) {
    for (; !marked_.empty(); marked_.pop_back()) *marked_.back().first = marked_.back().second;
    const Camera& camera = footage_.cameras[camera_];
    const glm::ivec2 size = camera.lens.size;
    std::uint8_t* picture = row_of(canvas_, size.x, frame * 17 % noise_rows);
    Dice dice(scramble(seed_ + static_cast<std::uint32_t>(frame)));
    const auto brighten = [&](int x, int y, int levels) {
        std::uint8_t& pixel = row_of(picture, size.x, y)[x];
        if (pixel >= bright) return;
        marked_.emplace_back(&pixel, pixel);
        pixel = static_cast<std::uint8_t>(pixel + levels);
    };
    const auto mark = [&](int x, int y) { brighten(x, y, bright - dim); };
    // A lens makes a Gaussian of one pixel of a point.
    const auto mark_point = [&](glm::vec2 middle) {
        mark_square(size, glm::ivec2(glm::floor(middle)) - 3, 8, [&](int x, int y) {
            const double share = std::exp(-0.5 * square(glm::distance(glm::vec2(x, y), middle)));
            brighten(x, y, static_cast<int>(faint_levels * share + dice.share()));
        });
    };
    std::vector<glm::dvec3> places = targets(footage_, frame);
    for (; footage_.is_faint && !places.empty(); places.pop_back()) {
        if (const auto pixel = camera.project(places.back())) mark_point(*pixel);
    }
    for_each_change(Activity::sky, camera, places, dice, mark);
    for (const glm::dvec2 flake : flakes(footage_, camera_, frame)) mark_square(size, flake, flake_side_px, mark);
    return {{.size = size, .luma = picture, .luma_pitch = size.x}, frame / frame_rate};
}

std::vector<FramePtr> place_frames(Backend& backend, const Footage& footage, std::size_t moment) {
    std::vector<FramePtr> frames;
    for (std::size_t camera = 0; camera < footage.cameras.size(); ++camera) {
        const glm::ivec2 size = footage.cameras[camera].lens.size;
        const Planes planes{.size = size, .luma = footage.pictures[moment][camera].data(), .luma_pitch = size.x};
        auto frame = std::make_shared<PlacedFrame>();
        frame->planes = backend.upload(planes, frame->store);
        frame->on_device = true;
        frames.push_back(std::move(frame));
    }
    return frames;
}

Dense make_dense_volume(int side) {
    Dense dense{glm::ivec3(side)};
    Dice dice;
    for (float& value : dense.values) value = static_cast<float>(1 + 254 * dice.share());
    return dense;
}

}  // namespace vs::bench
