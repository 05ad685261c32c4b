#include "pipeline/world.hpp"

#include <algorithm>

#include <glm/common.hpp>

#include "core/coverage.hpp"
#include "core/error.hpp"
#include "render/colour_map.hpp"
#include "render/world_request.hpp"

namespace vs {
namespace {

/// The layout of a ViewPoint whose last word holds these fields.
CloudLayout view_layout(std::initializer_list<const char*> names, Scalar type) {
    CloudLayout layout;
    for (const char* axis : {"x", "y", "z"}) layout.add(axis, Scalar::f32);
    for (const char* name : names) layout.add(name, type);
    return layout;
}

/// All but the lowest and the highest hundredth.
glm::dvec2 usual_range(std::vector<double>& values) {
    std::ranges::sort(values);
    return {values[values.size() / 100], values[values.size() - 1 - values.size() / 100]};
}

/// Round figures, about 160 voxels a side, with a margin.
Grid grid_around(const Box& box) {
    const glm::dvec3 sides = box.high - box.low;
    const glm::dvec3 extent = sides + 0.1 * std::max({sides.x, sides.y, sides.z, 0.01});
    const double exact = std::max(std::cbrt(extent.x * extent.y * extent.z) / 160, 1e-6);
    const double digit = std::pow(10.0, 1 - std::floor(std::log10(exact)));
    const double voxel = std::min(std::round(exact * digit) / digit, 1e6);
    return {glm::round(0.5 * (box.low + box.high) * digit) / digit,
            glm::clamp(glm::ceil(extent / voxel / 8.0) * 8.0, 8.0, 1024.0), voxel};
}

bool are_same_files(const Scene& before, const std::vector<std::string>& was, const Scene& after,
                    const std::vector<std::string>& now) {
    // Saving in another folder rewrites the paths.
    return (before.file == after.file && was == now) ||
           std::ranges::equal(was, now, [&](const std::string& a, const std::string& b) {
               std::error_code ignored;
               if (a.empty() || b.empty()) return a == b;
               return weakly_canonical(before.resolve(a), ignored) == weakly_canonical(after.resolve(b), ignored);
           });
}

}  // namespace

bool alters_world_sources(const Scene& before, const Scene& after) {
    const auto are_same_cameras = [&](const SceneCamera& a, const SceneCamera& b) {
        return are_same_files(before, a.depth.source, after, b.depth.source) &&
               are_same_files(before, {a.poses}, after, {b.poses});
    };
    const auto are_same_clouds = [&](const SceneCloud& a, const SceneCloud& b) {
        return a.frame_rate == b.frame_rate && a.time_offset_s == b.time_offset_s &&
               are_same_files(before, a.source, after, b.source);
    };
    return !std::ranges::equal(before.cameras, after.cameras, are_same_cameras) ||
           !std::ranges::equal(before.world.clouds, after.world.clouds, are_same_clouds);
}

bool alters_world_tracks(const Scene& before, const Scene& after) {
    const std::string& terrain = after.world.terrain.source;
    return before.world.depth != after.world.depth ||
           !are_same_files(before, {before.world.terrain.source}, after, {terrain}) ||
           (!terrain.empty() && before.site != after.site) ||
           !std::ranges::equal(before.cameras, after.cameras, [](const SceneCamera& a, const SceneCamera& b) {
               return a.depth.scale == b.depth.scale && a.depth.offset_m == b.depth.offset_m;
           });
}

World::World(Backend& backend, Scene& scene, const Warn& warn)
    : backend_(backend),
      sensors_(backend, scene),
      ground_(backend, warn),
      poses_(scene.cameras.size()),
      lags_s_(scene.cameras.size()),
      has_poses_(std::ranges::any_of(scene.cameras, [](const SceneCamera& camera) { return !camera.poses.empty(); })),
      moving_(backend),
      shown_(backend) {
    for (const Sensors::Depth& depth : sensors_.depths()) depth_views_.push_back({depth.camera});
    for (const SceneCloud& cloud : scene.world.clouds) {
        Source& source = *cloud_sources_.emplace_back(open_cloud_source(scene, cloud));
        sensors_.load(depth_views_.size() + is_sequence_.size(), source.next());
        source.seek(0);
        is_sequence_.push_back(source.info().duration_s * source.info().frame_rate > 1.5);
    }
    if (std::ranges::count(scene.volume_is_open, true) > 0 && (sensors_.count() > 0 || has_poses_)) fit_volume(scene);
    ground_.read(scene);
}

void World::fit_volume(Scene& scene) {
    std::vector<Camera> plain;
    std::vector<glm::dvec3> eyes;
    for (const SceneCamera& camera : scene.cameras) {
        // Playing opens it again, and reports what there is to say.
        const auto first = std::static_pointer_cast<const RichFrame>(
            is_rich(camera) ? open_rich_source(scene, camera, {})->next() : nullptr);
        const Pose pose = first && first->pose ? *first->pose : camera.pose;
        if (has_depth(camera)) {
            sensors_.load(eyes.size(), first);
            eyes.push_back(pose.position);
        } else {
            plain.push_back({pose, make_lens(camera.calibration, nominal_size(camera.calibration))});
        }
    }
    sensors_.measure(scene, nullptr, false);
    take_stock(scene, scene.settings.grid.center);
    // From nearby, as floats that count from a map's origin are half a metre apart.
    if (extent_) take_stock(scene, extent_->low);
    // Only what plain cameras share can be tracked by them. What moves before a depth camera is between it and its
    // points.
    if (plain.size() >= 2 || (!extent_ && !plain.empty())) {
        scene.complete_volume(grid_for(plain));
    } else if (extent_ || !eyes.empty()) {
        Box box = extent_ ? *extent_ : Box{eyes[0] - 8.0, eyes[0] + 8.0};
        for (const glm::dvec3& eye : eyes) box = {glm::min(box.low, eye), glm::max(box.high, eye)};
        scene.complete_volume(grid_around(box));
    }
    scene.volume_is_open = {};
}

void World::add_lanes(const Scene& scene, std::vector<Aligner::Input>& inputs) {
    // One file is there at every moment. It makes a moment only where nothing else does.
    const bool has_time =
        std::ranges::count(is_sequence_, true) > 0 ||
        std::ranges::any_of(inputs, [](const Aligner::Input& input) { return input.source || input.camera; });
    for (std::size_t index = 0; index < cloud_sources_.size(); ++index) {
        const bool plays = is_sequence_[index] || (!has_time && index == 0);
        inputs.push_back({plays ? std::move(cloud_sources_[index]) : nullptr, scene.world.clouds[index].time_offset_s});
    }
    cloud_sources_.clear();
}

void World::place(std::span<Camera> cameras, Processor& processor) {
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        if (!poses_[index]) continue;
        cameras[index].pose = *poses_[index];
        processor.place(index, cameras[index]);
    }
    ground_.place(*scene_, cameras, processor);
}

void World::apply(std::shared_ptr<const Scene> scene, std::span<Camera> cameras, Processor& processor) {
    scene_ = std::move(scene);
    for (const Sensors::Depth& depth : sensors_.depths()) processor.set_has_depth(depth.camera, true);
    processor.set_contributor(sensors_.count() > 0 ? this : nullptr);
    place(cameras, processor);
    has_changed_ = true;
}

std::span<const FramePtr> World::without_depth(std::span<const FramePtr> frames) {
    if (depth_views_.empty()) return frames;
    plain_frames_.assign(frames.begin(), frames.end());
    for (const WorldState::DepthView& view : depth_views_) plain_frames_[view.camera] = nullptr;
    return plain_frames_;
}

void World::load(const Aligner& aligner, std::span<Camera> cameras, Processor& processor) {
    const std::span<const FramePtr> frames = aligner.frames();
    std::size_t sensor = 0;
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        const SceneCamera& camera = scene_->cameras[index];
        if (has_depth(camera)) sensors_.load(sensor++, frames[index]);
        if (!is_rich(camera) || !frames[index]) continue;
        poses_[index] = static_cast<const RichFrame&>(*frames[index]).pose;
        // Not the aligner's: that takes a picture that stays the same for a repeated frame, whatever its depth.
        lags_s_[index] = frames[index]->time_s + camera.time_offset_s - aligner.time_s();
    }
    for (std::size_t index = 0; index < is_sequence_.size(); ++index) {
        if (is_sequence_[index]) sensors_.load(sensor + index, frames[cameras.size() + index]);
    }
    if (has_poses_ || ground_.terrain()) place(cameras, processor);
}

void World::find_motion(Pass pass) {
    sensors_.measure(*scene_, &scene_->settings.motion, pass == Pass::commit);
    if (has_changed_ || !depth_views_.empty() || std::ranges::count(is_sequence_, true) > 0) is_fused_ = false;
    if (std::exchange(has_changed_, false)) extent_.reset();
}

void World::light(const Volume& volume) {
    static const CloudLayout layout = view_layout({"pixel"}, Scalar::u32);
    const Grid& grid = scene_->settings.grid;
    clouds_.clear();
    for (const Sensors::Depth& depth : sensors_.depths())
        clouds_.push_back(depth.present ? depth.channel.moving_points() : PlacedCloud{});
    moving_.fuse(clouds_, layout, {grid.corner(), grid.corner() + grid.extent()}, grid.center);
    backend_.world().deposit(moving_.points<ViewPoint>(), static_cast<float>(1 / grid.voxel), volume);
}

std::span<const Detection> World::join(std::span<const Detection> detections) {
    if (moving_.count() == 0) return detections;
    points_.resize(moving_.count());
    backend_.download(moving_.points<ViewPoint>().data(), std::as_writable_bytes(std::span(points_)));
    detector_.clear();
    std::uint32_t first = 0;
    for (std::size_t index = 0; index < depth_views_.size(); ++index) {
        const Sensors::Depth& depth = sensors_.depths()[index];
        const std::uint32_t end = moving_.ends()[index];
        detector_.add(std::span(points_).subspan(first, end - first), scene_->settings.grid.center,
                      depth.channel.camera(), depth.camera, lags_s_[depth.camera]);
        first = end;
    }
    return detector_.join(detections, scene_->settings);
}

void World::finish(const Volume& volume) {
    if (!scene_->world.fusion.accumulate) return;
    fuse_for_view();
    backend_.world().deposit(shown_.points<ViewPoint>(), static_cast<float>(1 / scene_->settings.grid.voxel), volume);
}

/// Into `shown_`, with at most about `most` points in all.
void World::fuse(const Scene& scene, std::uint32_t most, glm::dvec3 origin) {
    static const CloudLayout layout = view_layout({"red", "green", "blue", shade_field}, Scalar::u8);
    clouds_.assign(sensors_.clouds().begin(), sensors_.clouds().end());
    double total = 0;
    for (PlacedCloud& cloud : clouds_) total += cloud.most = std::min(cloud.most, cloud.count);
    for (PlacedCloud& cloud : clouds_) {
        if (total > most) cloud.most = static_cast<std::uint32_t>(std::ceil(cloud.most * (most / total)));
    }
    shown_.fuse(clouds_, layout, scene.world.fusion.crop.value_or(Box{}), origin);
}

void World::fuse_for_view() {
    if (!std::exchange(is_fused_, true)) fuse(*scene_, max_shown_points, scene_->settings.grid.center);
}

void World::take_stock(const Scene& scene, glm::dvec3 origin) {
    constexpr std::uint32_t sample_size = 20011;
    is_fused_ = false;
    fuse(scene, sample_size, origin);
    if (shown_.count() == 0) return;
    points_.resize(shown_.count());
    backend_.download(shown_.points<ViewPoint>().data(), std::as_writable_bytes(std::span(points_)));
    const auto range_of = [&](std::size_t first, std::size_t end, const auto& measure) {
        std::vector<double> values;
        for (const ViewPoint& point : std::span(points_).subspan(first, end - first))
            values.push_back(measure(origin + glm::dvec3(point.x, point.y, point.z)));
        return usual_range(values);
    };
    extent_.emplace();
    for (int axis = 0; axis < 3; ++axis) {
        const glm::dvec2 range = range_of(0, points_.size(), [&](glm::dvec3 point) { return point[axis]; });
        extent_->low[axis] = range.x;
        extent_->high[axis] = range.y;
    }
    for (std::size_t index = 0, first = 0; index < depth_views_.size(); first = shown_.ends()[index++]) {
        if (first == shown_.ends()[index]) continue;
        const Pose& pose = sensors_.depths()[index].channel.camera().pose;
        const glm::vec2 range =
            range_of(first, shown_.ends()[index], [&](glm::dvec3 at) { return pose.to_camera(at).z; });
        depth_views_[index].near_m = std::floor(8 * range.x) / 10;  // leaves colours for what comes nearer
        depth_views_[index].far_m = std::ceil(10.5F * range.y) / 10;
    }
}

std::shared_ptr<const WorldState> World::describe() {
    if (sensors_.count() == 0 && !ground_.terrain()) return nullptr;
    auto state = std::make_shared<WorldState>();
    state->terrain = ground_.terrain();
    if (state->terrain) state->sights = ground_.sights();
    if (sensors_.count() == 0) return state;

    extras();
    state->depths = depth_views_;
    state->origin = scene_->settings.grid.center;
    state->extent = extent_;
    for (const PlacedCloud& cloud : sensors_.clouds()) {
        const std::size_t index = state->sensors.size();
        const auto has = [&](const char* field) {
            return cloud.layout != nullptr && cloud.layout->find(field) != nullptr;
        };
        state->sensors.push_back({index < depth_views_.size() ? scene_->cameras[depth_views_[index].camera].name
                                                              : scene_->world.clouds[index - depth_views_.size()].name,
                                  cloud.count, shown_.ends()[index], has("red"), has("intensity")});
    }
    return state;
}

void World::count_motion(std::span<CameraState> states) const {
    const std::span<const std::uint32_t> ends = moving_.ends();
    for (std::size_t index = 0, first = 0; index < ends.size(); first = ends[index++]) {
        const glm::dvec2 size = depth_views_[index].size;
        states[depth_views_[index].camera].changed_share = static_cast<double>(ends[index] - first) / (size.x * size.y);
    }
}

const std::vector<ImageLayout::Extra>& World::extras() {
    if (sensors_.count() == 0) return extras_;
    if (!extent_) take_stock(*scene_, scene_->settings.grid.center);
    fuse_for_view();
    // Another size means new images, so that of the points only grows, and in steps.
    const int rows = round_up(divide_up(static_cast<int>(shown_.count()) + 1, point_image_width), 32);
    if (extras_.empty() || extras_[0].size.y < rows) extras_ = {{TexelFormat::words4, {point_image_width, rows}}};
    extras_.resize(1);
    for (std::size_t index = 0; index < depth_views_.size(); ++index) {
        if (const auto& frame = sensors_.depths()[index].frame) depth_views_[index].size = frame->depth.size;
        extras_.insert(extras_.end(), 2, {TexelFormat::rgba8, depth_views_[index].size});
    }
    return extras_;
}

void World::paint(Surfaces& surfaces, PaintOrder order) {
    if (extras_.empty()) return;
    WorldKernels& kernels = backend_.world();
    const std::span<const Canvas> canvases = kernels.open_extras(surfaces, order);
    kernels.paint_points(shown_.points<ViewPoint>(), canvases[0]);
    if (!ramp_.memory) {
        std::array<std::uint32_t, ramp_colours> ramp{};
        for (std::size_t index = 0; index < ramp.size(); ++index) {
            const glm::ivec3 colour =
                255.0F * map_colour(depth_colours, static_cast<float>(index) / (ramp_colours - 1)) + 0.5F;
            ramp[index] = pack_rgba(colour.x, colour.y, colour.z, 255);
        }
        send_to<std::uint32_t>(backend_, ramp, ramp_);
    }
    jobs_.clear();
    for (std::size_t index = 0; index < depth_views_.size(); ++index) {
        if (!sensors_.depths()[index].present) continue;
        RgbdJob& job = jobs_.emplace_back(Sensors::rgbd_job(*scene_, sensors_.depths()[index]));
        job.metres = nullptr;
        job.colour_image = canvases[1 + 2 * index];
        job.depth_image = canvases[2 + 2 * index];
        job.ramp = ramp_.as<std::uint32_t>();
        job.near_m = depth_views_[index].near_m;
        job.far_m = depth_views_[index].far_m;
    }
    kernels.convert_rgbd(jobs_, scene_->world.depth);
}

}  // namespace vs
