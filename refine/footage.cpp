#include "refine/footage.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include <glm/geometric.hpp>

#include "pipeline/playback.hpp"

namespace vs::refine {
namespace {

constexpr std::size_t most_blobs = 400;
/// Until then the background still holds the targets of its first frames, which pulls their blobs forward.
constexpr std::size_t warm_up_frames = 8;
/// How much longer than the duration to wait for live sources.
constexpr double live_patience_s = 10;

/// Finds one camera's spots, and keeps its trails.
class Lookout {
public:
    Lookout(Backend& backend, const Camera& camera, const Settings& settings, std::shared_ptr<const MaskPicture> mask)
        : backend_(backend),
          motion_(settings.motion),
          size_(camera.lens.size),
          widest_px_(1.25 * settings.targets.max_size * pixels_a_metre(camera, settings.grid)),
          finder_(2 * settings.targets.max_speed * pixels_a_metre(camera, settings.grid)),
          changed_(backend.allocate(sizeof(std::uint32_t))) {
        // A difference of frames shows each target twice.
        if (motion_.model == MotionModel::difference) motion_ = {};
        channel_.set_mask(std::move(mask));
    }

    void look(const FramePtr& frame, double time_s) {
        if (!times_s_.empty() && time_s <= times_s_.back() + 1e-6) return;
        channel_.load(backend_, frame);
        std::optional<MotionJob> job = channel_.next_job(backend_, motion_, false, true);
        if (!job) return;
        job->changed = changed_.as<std::uint32_t>();
        std::vector<Hold> holds;
        if (job->rule.learn && frame->planes.size == size_) finder_.add_holds(time_s, size_, holds);
        backend_.hold({&*job, 1}, holds);
        backend_.find_motion(motion_.model, {&*job, 1});
        times_s_.push_back(time_s);
        finder_.add(time_s, spots(time_s));
        if (times_s_.size() == warm_up_frames) warm_s_ = time_s;
    }

    Film finish() {
        Film film{finder_.finish()};
        for (Trail& trail : film.trails) std::erase_if(trail, [&](const Spot& spot) { return spot.time_s <= warm_s_; });
        std::erase_if(film.trails, [](const Trail& trail) { return trail.size() < 2; });
        std::vector<double> intervals_s;
        for (std::size_t index = 1; index < times_s_.size(); ++index)
            intervals_s.push_back(times_s_[index] - times_s_[index - 1]);
        film.period_s = median_of(intervals_s);
        film.start_s = warm_s_;
        film.end_s = times_s_.empty() ? 0 : times_s_.back();
        return film;
    }

private:
    /// In the middle of the volume.
    static double pixels_a_metre(const Camera& camera, const Grid& grid) {
        const double range_m = glm::distance(camera.pose.position, grid.center);
        return camera.lens.focal.x / std::max(range_m, 0.25 * glm::length(grid.extent()));
    }

    /// Under each tile that has more motion than those around it; the strongest first.
    std::vector<Blob> blobs() {
        MotionMap map = channel_.motion();
        tiles_.resize(static_cast<std::size_t>(map.tile_pitch) * static_cast<std::size_t>(map.tile_count.y));
        backend_.download(map.tiles, std::as_writable_bytes(std::span(tiles_)));
        map.tiles = tiles_.data();
        std::vector<BlobQuery> queries;
        for (int y = 0; y < map.tile_count.y; ++y) {
            for (int x = 0; x < map.tile_count.x; ++x) {
                bool is_peak = map.tile(x, y) != 0;
                for (int near = 0; near < 9 && is_peak; ++near) {
                    is_peak = map.tile(x, y) >= map.tile(std::clamp(x + near % 3 - 1, 0, map.tile_count.x - 1),
                                                         std::clamp(y + near / 3 - 1, 0, map.tile_count.y - 1));
                }
                if (is_peak)
                    queries.push_back(
                        {0, {{x, y}, {x + 1, y + 1}}, static_cast<float>(widest_px_ * map.size.x / size_.x)});
            }
        }
        std::ranges::stable_sort(queries, std::greater(), [&](const BlobQuery& query) {
            return map.tile(query.tiles.low.x, query.tiles.low.y);
        });
        queries.resize(std::min(queries.size(), most_blobs));
        std::vector<Blob> found(queries.size());
        const View view{.motion = channel_.motion()};
        if (!queries.empty()) backend_.measure_blobs({&view, 1}, queries, found);
        std::ranges::stable_sort(found, std::greater(), &Blob::weight);
        return found;
    }

    /// In the pixels of the source's first size.
    std::vector<Spot> spots(double time_s) {
        const double scale = static_cast<double>(size_.x) / channel_.motion().size.x;
        std::vector<Blob> claims;
        std::vector<Spot> found;
        for (const Blob& blob : blobs()) {
            // Local contrast gives a blob a halo, and what is larger than a target breaks into many blobs.
            const auto covers = [&](const Blob& stronger) {
                return glm::distance(stronger.centre, blob.centre) <
                       static_cast<float>((stronger.whole ? 1 : 2) * stronger.reach + surround_reach);
            };
            if (std::ranges::any_of(claims, covers)) continue;
            claims.push_back(blob);
            if (blob.whole)
                found.push_back({time_s, (glm::dvec2(blob.centre) + 0.5) * scale - 0.5, blob.radius * scale});
        }
        return found;
    }

    Backend& backend_;
    MotionSettings motion_;
    glm::ivec2 size_;
    double widest_px_;
    TrailFinder finder_;
    Buffer changed_;
    Channel channel_;
    std::vector<std::uint16_t> tiles_;
    std::vector<double> times_s_;
    double warm_s_ = INFINITY;
};

/// The cameras that are fixed and have pictures, and nothing else that would be opened.
Scene filming_part(const Scene& scene, Footage& footage) {
    Scene filming = scene;
    filming.cameras.clear();
    filming.world = {};
    filming.settings.grid.size = glm::ivec3(1);  // nothing is projected
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        if (camera.source.empty() || !camera.poses.empty()) continue;
        filming.cameras.push_back(camera);
        filming.cameras.back().depth = {};
        footage.cameras.push_back(index);
        footage.names.push_back(camera.name);
    }
    return filming;
}

}  // namespace

Footage watch(const Scene& scene, const RefineOptions& options, const std::function<void(double)>& tick,
              const Warn& warn) {
    Footage footage;
    const Scene filming = filming_part(scene, footage);
    if (footage.cameras.size() < 2) throw Undetermined("it takes two fixed cameras with a source, or landmarks");
    const BackendChoice choice = choose_backend(options.backend);
    Playback playback(filming, *choice.backend, warn);
    footage.rig.resize(footage.cameras.size());
    // Each starts at its first frame, as only that gives a live camera's size.
    std::vector<std::unique_ptr<Lookout>> lookouts(footage.cameras.size());
    const auto look = [&](std::size_t index, const FramePtr& frame, double time_s) {
        if (!lookouts[index]) {
            const SceneCamera& camera = playback.scene().cameras[index];
            const Lens lens =
                with_context(scene.place(camera), [&] { return make_lens(camera.calibration, frame->planes.size); });
            footage.rig[index] = {{camera.pose, lens}};
            lookouts[index] = std::make_unique<Lookout>(*choice.backend, footage.rig[index].camera, scene.settings,
                                                        camera.mask_picture);
        }
        lookouts[index]->look(frame, time_s);
    };

    Aligner& aligner = playback.aligner();
    const bool live = aligner.is_live();
    if (!live && options.from_s) aligner.seek(*options.from_s);
    const auto deadline =
        std::chrono::steady_clock::now() + std::chrono::duration<double>(options.duration_s + live_patience_s);
    bool has_begun = false;
    double share = 0;
    while (!live || std::chrono::steady_clock::now() < deadline) {
        tick(share);
        const std::optional<double> next_s = aligner.next_time();
        if (!next_s && live) continue;  // it has waited a little
        if (!next_s) break;
        if (!std::exchange(has_begun, true)) footage.start_s = *next_s;
        if (*next_s - footage.start_s >= options.duration_s) break;
        aligner.advance();
        footage.end_s = *next_s;
        for (std::size_t index = 0; index < lookouts.size(); ++index) {
            if (const FramePtr& frame = aligner.frames()[index]) look(index, frame, *next_s + aligner.lags_s()[index]);
        }
        const double left_s = live ? INFINITY : aligner.end_s() - footage.start_s;
        share = std::clamp((footage.end_s - footage.start_s) / std::max(std::min(left_s, options.duration_s), 1e-9),
                           share, 1.0);
    }
    footage.scene_end_s = live ? footage.end_s : aligner.end_s();
    for (std::size_t index = 0; index < lookouts.size(); ++index) {
        if (!lookouts[index])
            throw Undetermined("camera \"{}\" has no frames in the time that was watched", footage.names[index]);
        footage.films.push_back(lookouts[index]->finish());
    }
    return footage;
}

}  // namespace vs::refine
