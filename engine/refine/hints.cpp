#include "engine/refine/hints.hpp"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>
#include <glm/geometric.hpp>

#include "engine/refine/footage.hpp"
#include "io/video/sound.hpp"
#include "io/video/sources.hpp"
#include "scene/address.hpp"

namespace vs::refine {
namespace {

/// The width of a phone's sensor on 35 mm film, less the margin that a video keeps for steadying its picture.
constexpr double film_width_mm = 33;
constexpr double tagged_zoom_sigma = 0.15;
/// With so many others is a camera's sound compared, at most.
constexpr std::size_t most_partners = 4;
/// Cameras that began closer together share most of the first stretch anyway.
constexpr double far_apart_s = 15;
/// A clock that ends up further from its hint owes it nothing.
constexpr double helpful_s = 3;
constexpr double stray_sigmas = 4;

Path first_video_of(const Scene& scene, const SceneCamera& camera) {
    return scene.resolve(camera.source[0]);
}

bool is_filming(const SceneCamera& camera) {
    return camera.is_enabled && !camera.source.empty() && camera.poses.empty();
}

std::optional<VideoTags> tags_of(const Scene& scene, const SceneCamera& camera) {
    if (!is_filming(camera) || is_live(camera) || !is_video(camera.source[0])) return std::nullopt;
    try {
        return read_tags(first_video_of(scene, camera));
    } catch (const Error&) {
        return std::nullopt;  // opening the source reports that
    }
}

/// The first camera with a source keeps the scene's time.
bool has_given_clock(const Scene& scene, std::size_t index) {
    const SceneCamera& camera = scene.cameras[index];
    return camera.time_offset_s != 0 || &camera == &*std::ranges::find_if(scene.cameras, is_filming);
}

}  // namespace

Hints::Hints(const Scene& scene, const RefineOptions& options, const std::function<void()>& tick)
    : cameras_(scene.cameras.size()) {
    std::vector<std::optional<VideoTags>> tags;
    for (const SceneCamera& camera : scene.cameras) {
        const std::optional<VideoTags>& own = tags.emplace_back(tags_of(scene, camera));
        if (own && !camera.calibration.is_known() && camera.calibration.kind == LensKind::pinhole)
            cameras_[tags.size() - 1].focal_35mm = own->focal_35mm;
    }
    places_ = tagged_places(scene, tags);
    if (options.max_offset_s > 0) find_delays(scene, tags, tick);
    for (OfCamera& camera : cameras_) {
        if (std::abs(camera.delay_s.value_or(0)) > options.max_offset_s) camera.delay_s.reset();
    }
    find_shared_start(scene, tags);
    if (!shared_start_ || !options.from_s) return;
    shared_start_->from_s = options.from_s;
    if (std::ranges::none_of(cameras_, [](const OfCamera& one) { return one.delay_s.has_value(); }))
        shared_start_.reset();
}

void Hints::find_delays(const Scene& scene, Tags tags, const std::function<void()>& tick) {
    std::vector<std::size_t> timed;
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < tags.size(); ++index) {
        if (tags[index] && scene.cameras[index].timestamps.empty())
            (has_given_clock(scene, index) ? timed : open).push_back(index);
    }
    const auto offset_of = [&](std::size_t index) {
        return scene.cameras[index].time_offset_s + cameras_[index].delay_s.value_or(0);
    };
    std::map<std::size_t, SoundPrint> prints;
    const auto print_of = [&](std::size_t index) -> const SoundPrint& {
        if (!prints.contains(index)) prints[index] = hear(first_video_of(scene, scene.cameras[index]), tick);
        return prints[index];
    };
    // A camera that is too far from the first to hear the same may be near one that is not.
    for (std::size_t partner = 0; partner < std::min(timed.size(), most_partners); ++partner) {
        const std::size_t known = timed[partner];
        std::erase_if(open, [&](std::size_t index) {
            tick();
            const std::optional<SoundMatch> match = match_sounds(print_of(known), print_of(index));
            if (!match) return false;
            cameras_[index].delay_s = offset_of(known) + match->later_s;
            cameras_[index].is_heard = true;
            timed.push_back(index);
            return true;
        });
    }
    const auto dated =
        std::ranges::find_if(timed, [&](std::size_t index) { return tags[index]->utc_start_s.has_value(); });
    for (const std::size_t index : open) {
        if (dated != timed.end() && tags[index]->utc_start_s)
            cameras_[index].delay_s = offset_of(*dated) + (*tags[index]->utc_start_s - *tags[*dated]->utc_start_s);
    }
}

void Hints::find_shared_start(const Scene& scene, Tags tags) {
    if (std::ranges::any_of(scene.cameras, [](const SceneCamera& camera) { return is_live(camera); })) return;
    SharedStart start;
    double first_s = INFINITY;
    double last_s = -INFINITY;
    double end_s = INFINITY;
    for (std::size_t index = 0; index < tags.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        const double begin_s = camera.time_offset_s + start.delays_s.emplace_back(cameras_[index].delay_s.value_or(0));
        if (!tags[index]) continue;
        first_s = std::min(first_s, begin_s);
        last_s = std::max(last_s, begin_s);
        if (camera.source.size() == 1) end_s = std::min(end_s, begin_s + tags[index]->length_s);
    }
    start.from_s = last_s;
    if (last_s - first_s > far_apart_s && end_s > last_s) shared_start_ = std::move(start);
}

bool Hints::drop_some() {
    if (!places_.cameras.empty()) {
        places_ = {.notes = {"The videos' GPS tags do not fit the flights, and were left out."}};
        return true;
    }
    const bool had_any =
        std::ranges::any_of(cameras_, [](const OfCamera& one) { return one.delay_s || one.focal_35mm; });
    std::ranges::fill(cameras_, OfCamera());
    return had_any;
}

Rig Hints::rig_for(const Footage& footage) const {
    Rig rig = footage.rig;
    for (std::size_t index = 0; index < rig.size(); ++index) {
        const OfCamera& hint = cameras_[footage.cameras[index]];
        Station& station = rig[index];
        station.hinted_delay_s = hint.delay_s;
        if (hint.focal_35mm) {
            const glm::ivec2 size = station.camera.lens.size;
            const double focal_px = *hint.focal_35mm / film_width_mm * std::max(size.x, size.y);
            station.correct({0, 0, 0, 0, std::log(focal_px / station.focal_px())});
            station.zoom_error = tagged_zoom_sigma;
        }
        if (const auto place = places_.cameras.find(footage.cameras[index]); place != places_.cameras.end()) {
            station.camera.pose.position = place->second.position;
            station.position_error_m = place->second.error_m;
            station.lacks_position = false;
        }
    }
    return rig;
}

bool Hints::places_agree(const Footage& footage, const Rig& fitted) const {
    for (std::size_t index = 0; index < fitted.size(); ++index) {
        const auto place = places_.cameras.find(footage.cameras[index]);
        if (place == places_.cameras.end()) continue;
        const glm::dvec2 miss(fitted[index].camera.pose.position - place->second.position);
        if (glm::length(miss) > stray_sigmas * place->second.error_m) return false;
    }
    return true;
}

Scene Hints::sited(Scene scene) const {
    if (places_.cameras.empty()) return scene;
    if (places_.site) scene.site = places_.site;
    scene.rig.knows_scale = scene.rig.knows_north = true;
    return scene;
}

std::vector<std::string> Hints::notes(const Footage& footage, const Rig& fitted) const {
    std::vector<std::string> heard;
    std::vector<std::string> dated;
    std::vector<std::string> lensed;
    for (std::size_t index = 0; index < fitted.size(); ++index) {
        const OfCamera& hint = cameras_[footage.cameras[index]];
        const std::string name = fmt::format("\"{}\"", footage.names[index]);
        if (hint.delay_s && std::abs(fitted[index].delay_s - *hint.delay_s) < helpful_s)
            (hint.is_heard ? heard : dated).push_back(name);
        if (hint.focal_35mm) lensed.push_back(name);
    }
    std::vector<std::string> notes;
    const auto tell = [&](const char* what, const std::vector<std::string>& names) {
        if (!names.empty()) notes.push_back(fmt::format("{} for {}.", what, fmt::join(names, ", ")));
    };
    tell("The videos' sound gave a rough clock", heard);
    tell("The videos' time tags gave a rough clock", dated);
    tell("The videos' lens tags gave a rough focal length", lensed);
    notes.insert(notes.end(), places_.notes.begin(), places_.notes.end());
    return notes;
}

}  // namespace vs::refine
