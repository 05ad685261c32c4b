#include "engine/refine/tagged_places.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include <glm/geometric.hpp>

#include "core/base/error.hpp"

namespace vs::refine {
namespace {

using Place = TaggedPlaces::Place;
using Fixes = std::map<std::size_t, GpsFix>;

/// A tag that is further from the rig is left over from another day.
constexpr double farthest_m = 10'000;
/// A scale that is less sure than this, as a share, is none.
constexpr double widest_scale_error = 0.25;
/// A receiver's heights are so much worse than its places.
constexpr double height_factor = 2;
/// How much the ground may rise across a rig, as a share of its width.
constexpr double likely_slope = 0.1;

/// The one that is nearest to the others.
Geodetic middle_of(const Fixes& fixes) {
    const auto remoteness = [&](const auto& entry) {
        const GeoSite site{{entry.second.latitude, entry.second.longitude, 0}};
        double sum_m = 0;
        for (const auto& [index, fix] : fixes) sum_m += glm::length(site.to_world({fix.latitude, fix.longitude, 0}));
        return sum_m;
    };
    const GpsFix& fix = std::ranges::min_element(fixes, {}, remoteness)->second;
    return {fix.latitude, fix.longitude, 0};
}

/// The standard error of the size of what these span, as a share.
double scale_error_of(std::span<const Place> places) {
    glm::dvec2 middle(0);
    double weights = 0;
    for (const Place& place : places) {
        weights += 1 / square(place.error_m);
        middle += (glm::dvec2(place.position) - middle) / (square(place.error_m) * weights);
    }
    double information = 0;
    for (const Place& place : places)
        information += square(glm::distance(glm::dvec2(place.position), middle) / place.error_m);
    return 1 / std::sqrt(information);
}

/// Noise in the heights would tilt the whole rig, so they differ only by as much as noise does not explain. A camera
/// whose tag has none stands as high as the others, give or take the lie of the land.
void settle_heights(const Fixes& fixes, std::span<const Place> given, std::map<std::size_t, Place>& places) {
    std::vector<double> heights_m;
    for (const Place& place : given) heights_m.push_back(place.position.z);
    double noise = 0;
    double width_m = 0;
    for (const auto& [index, place] : places) {
        for (const auto& other : places)
            width_m = std::max(width_m, glm::distance(place.position, other.second.position));
        if (!fixes.at(index).height_m) continue;
        heights_m.push_back(place.position.z);
        noise += square(height_factor * place.error_m);
    }
    double mean_m = 0;
    for (const double height_m : heights_m) mean_m += height_m / static_cast<double>(heights_m.size());
    double squares = 0;
    for (const double height_m : heights_m) squares += square(height_m - mean_m);
    const double kept = squares > noise ? 1 - noise / squares : 0;
    for (auto& [index, place] : places) {
        const bool has_height = fixes.at(index).height_m.has_value();
        place.position.z = mean_m + (has_height ? kept * (place.position.z - mean_m) : 0);
        if (!has_height) place.error_m = std::max(place.error_m, likely_slope * width_m / 2);
    }
}

std::string names_of(const Scene& scene, const Fixes& fixes, bool only_without_height) {
    std::vector<std::string> names;
    for (const auto& [index, fix] : fixes) {
        if (!only_without_height || !fix.height_m) names.push_back(fmt::format("\"{}\"", scene.cameras[index].name));
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

/// Why the tags cannot be laid into this scene. Empty if they can.
std::string_view obstacle_in(const Scene& scene) {
    const bool has_positions = std::ranges::any_of(scene.cameras, &SceneCamera::has_position);
    if (has_positions && !(scene.rig.knows_scale && scene.rig.knows_north))
        return "the other cameras' positions have no scale or no north";
    if (!scene.site && (has_positions || !scene.clouds.empty() || !scene.terrain.source.empty()))
        return "the scene has coordinates of its own, and no [site] that ties them to the Earth";
    return {};
}

TaggedPlaces left_out(std::string_view why) {
    return {.notes = {fmt::format("The videos' GPS tags were left out, as {}.", why)}};
}

}  // namespace

TaggedPlaces tagged_places(const Scene& scene, std::span<const std::optional<VideoTags>> tags) {
    Fixes fixes;
    std::vector<Place> all;
    for (std::size_t index = 0; index < tags.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        if (!camera.has_position && tags[index] && tags[index]->fix) fixes[index] = *tags[index]->fix;
        if (camera.has_position && !camera.source.empty() && camera.poses.empty())
            all.push_back({camera.pose.position, std::max(camera.position_error_m.value_or(0), 0.01)});
    }
    if (fixes.empty()) return {};
    if (const std::string_view why = obstacle_in(scene); !why.empty()) return left_out(why);

    GeoSite site = scene.site.value_or(GeoSite{middle_of(fixes), Heights::sea});
    std::erase_if(fixes, [&](const auto& entry) {
        return glm::length(site.to_world({entry.second.latitude, entry.second.longitude, site.origin.height})) >
               farthest_m;
    });
    if (fixes.empty()) return left_out("they lie far from the scene's [site]");
    const auto high = std::ranges::find_if(fixes, [](const auto& entry) { return entry.second.height_m.has_value(); });
    if (!scene.site) site.origin.height = high != fixes.end() ? *high->second.height_m : 0;

    TaggedPlaces found;
    for (const auto& [index, fix] : fixes) {
        Geodetic place{fix.latitude, fix.longitude, site.origin.height};
        if (fix.height_m) place.height = *fix.height_m + height_shift_m(place, Heights::sea, site.heights);
        found.cameras[index] = {site.to_world(place), fix.error_m};
    }
    settle_heights(fixes, all, found.cameras);
    for (const auto& [index, place] : found.cameras) all.push_back(place);
    const double scale_error = scale_error_of(all);
    if (!(scale_error <= widest_scale_error))
        return left_out(all.size() < 2 ? "one gives no scale"
                                       : "they lie too close together, for their errors, to give a scale");

    found.notes.push_back(
        fmt::format("The videos' GPS tags gave a rough position for {}.", names_of(scene, fixes, false)));
    if (scale_error >= 0.005) {
        found.notes.back() +=
            fmt::format(" That gives the scale to about {:.0f} %; a measured distance does better.", 100 * scale_error);
    }
    if (!scene.site && high == fixes.end()) {
        found.notes.push_back(
            fmt::format("The tags have no heights, so the scene has no [site], and z counts from the cameras. For "
                        "maps, add a [site] "
                        "with origin = [{:.6f}, {:.6f}, HEIGHT].",
                        site.origin.latitude, site.origin.longitude));
        return found;
    }
    if (const std::string names = names_of(scene, fixes, true); !names.empty())
        found.notes.push_back(
            fmt::format("No height is tagged for {}, so that is taken from the rest of the scene.", names));
    if (!scene.site) found.site = site;
    return found;
}

}  // namespace vs::refine
