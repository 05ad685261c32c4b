#include "calibrate/camera_misses.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

namespace vs {
namespace {

/// A camera's strongest spots look for partners among more of another's, as the two rank them differently.
constexpr std::size_t most_asking = 16, most_kept = 64;

struct Sighting {
    glm::vec2 pixel;
    glm::dvec3 direction;
    double enter_m, leave_m;  ///< Where its ray is in the volume. It misses that unless the second is larger.
    bool asks = true;         ///< Whether the other cameras are held to it.
};
using Sightings = std::vector<Sighting>;

Sighting sighting_of(const Camera& camera, glm::vec2 pixel, glm::dvec3 direction, const Grid& grid) {
    Sighting sighting{pixel, direction, 0, INFINITY};
    for (int axis = 0; axis < 3; ++axis) {
        const double along = direction[axis] == 0 ? 1e-30 : direction[axis];
        const double first = (grid.corner()[axis] - camera.pose.position[axis]) / along;
        const double last = first + grid.extent()[axis] / along;
        sighting.enter_m = std::max(sighting.enter_m, std::min(first, last));
        sighting.leave_m = std::min(sighting.leave_m, std::max(first, last));
    }
    sighting.asks = sighting.enter_m < sighting.leave_m;
    return sighting;
}

std::vector<Sightings> sightings_of(std::span<const Camera> cameras, std::span<const Observation> all,
                                    const Grid& grid) {
    std::vector<Observation> spots(all.begin(), all.end());
    std::ranges::stable_sort(spots, std::greater(), &Observation::contrast);
    std::vector<Sightings> sightings(cameras.size());
    for (const Observation& spot : spots) {
        if (spot.is_part || spot.camera >= cameras.size() || sightings[spot.camera].size() == most_kept) continue;
        const Camera& camera = cameras[spot.camera];
        if (const std::optional<glm::dvec3> ray = camera.ray(spot.pixel))
            sightings[spot.camera].push_back(sighting_of(camera, spot.pixel, glm::normalize(*ray), grid));
    }
    return sightings;
}

void keep_to_targets(Sightings& sightings, const Camera& camera, std::span<const glm::dvec3> targets) {
    constexpr float near_px = 4;
    std::vector<glm::vec2> pixels;
    for (const glm::dvec3 target : targets) {
        if (const std::optional<glm::vec2> pixel = camera.project(target)) pixels.push_back(*pixel);
    }
    const auto is_target = [&](const Sighting& one) {
        return std::ranges::any_of(pixels, [&](glm::vec2 pixel) { return glm::distance(pixel, one.pixel) < near_px; });
    };
    if (std::ranges::none_of(sightings, [&](const Sighting& one) { return one.asks && is_target(one); })) return;
    for (Sighting& one : sightings) one.asks = one.asks && is_target(one);
}

struct Match {
    CameraMiss::Pair pair;
    double miss_px = INFINITY;
};

/// Not empty. It takes the lower of the middle two, as a thing that one camera has not seen gives a wild miss.
double median_of(std::vector<Match> matches) {
    const auto middle = matches.begin() + (std::ssize(matches) - 1) / 2;
    std::ranges::nth_element(matches, middle, {}, &Match::miss_px);
    return middle->miss_px;
}

/// For each of the other camera's strongest rays, the spot of `own` that is nearest to it.
std::vector<Match> match_rays(const Camera& camera, const Sightings& own, glm::dvec3 eye, const Sightings& others) {
    std::vector<Match> matches;
    const glm::dvec3 base = camera.pose.position - eye;
    for (const Sighting& other : others) {
        if (matches.size() == most_asking) break;
        if (!other.asks) continue;
        Match best;
        double best_cosine = 0;
        bool is_inside = false;  // or else the two meet beyond the volume, and the ray's end is no measure
        for (const Sighting& one : own) {
            const double cosine = glm::dot(one.direction, other.direction);
            const double along = (glm::dot(base, other.direction) - cosine * glm::dot(base, one.direction)) /
                                 std::max(1 - cosine * cosine, 1e-12);
            const glm::dvec3 nearest = eye + std::clamp(along, other.enter_m, other.leave_m) * other.direction;
            const double agreement = glm::dot(one.direction, glm::normalize(nearest - camera.pose.position));
            if (!(agreement > best_cosine)) continue;
            best_cosine = agreement;
            best.pair = {one.pixel, nearest};
            is_inside = along >= other.enter_m && along <= other.leave_m;
        }
        const std::optional<glm::vec2> pixel = is_inside ? camera.project(best.pair.expected) : std::nullopt;
        if (pixel && in_image(camera.lens, *pixel))
            matches.push_back({best.pair, glm::distance(*pixel, best.pair.spot)});
    }
    return matches;
}

/// Two cameras, as the first sees the second's rays.
struct Duet {
    std::size_t own, other;
    std::vector<Match> matches;
    double median_px;
};

/// Against the points on which two cameras agree that are not this one.
std::vector<Match> match_crossings(std::size_t index, const Camera& camera, const Sightings& own,
                                   std::span<const Duet> duets, double agreeing_px) {
    constexpr std::size_t enough = 4 * most_asking;
    std::vector<Match> matches;
    for (const Duet& duet : duets) {
        if (duet.median_px > agreeing_px || matches.size() >= enough) break;
        if (duet.own == index || duet.other == index) continue;
        for (const Match& crossing : duet.matches) {
            const std::optional<glm::vec2> pixel = camera.project(crossing.pair.expected);
            if (crossing.miss_px > agreeing_px || !pixel || !in_image(camera.lens, *pixel)) continue;
            const auto miss = [&](const Sighting& one) { return glm::distance(one.pixel, *pixel); };
            const Sighting& nearest = *std::ranges::min_element(own, {}, miss);
            matches.push_back({{nearest.pixel, crossing.pair.expected}, miss(nearest)});
        }
    }
    return matches;
}

}  // namespace

std::vector<CameraMiss> find_misses(std::span<const Camera> cameras, std::span<const Observation> spots,
                                    const Grid& grid, std::span<const glm::dvec3> targets) {
    std::vector<Sightings> sightings = sightings_of(cameras, spots, grid);
    for (std::size_t index = 0; index < cameras.size(); ++index)
        keep_to_targets(sightings[index], cameras[index], targets);
    std::vector<Duet> duets;
    for (std::size_t own = 0; own < cameras.size(); ++own) {
        for (std::size_t other = 0; other < cameras.size(); ++other) {
            if (own == other) continue;
            std::vector<Match> matches =
                match_rays(cameras[own], sightings[own], cameras[other].pose.position, sightings[other]);
            if (!matches.empty()) duets.push_back({own, other, matches, median_of(matches)});
        }
    }
    std::ranges::stable_sort(duets, {}, &Duet::median_px);
    // A camera that is off must not be the measure of the others.
    const double agreeing_px = duets.empty() ? 0 : std::clamp(3 * duets.front().median_px, 1.0, 4.0);

    std::vector<CameraMiss> misses(cameras.size());
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        CameraMiss& miss = misses[index];
        const glm::dvec3 eye = cameras[index].pose.position;
        for (const Sighting& one : sightings[index]) {
            if (one.asks && miss.rays.size() < most_asking)
                miss.rays.push_back({eye + one.enter_m * one.direction, eye + one.leave_m * one.direction});
        }
        if (sightings[index].empty()) continue;
        std::vector<Match> matches = match_crossings(index, cameras[index], sightings[index], duets, agreeing_px);
        const auto best = std::ranges::find(duets, index, &Duet::own);
        if (matches.empty() && best != duets.end()) matches = best->matches;
        if (!matches.empty()) miss.median_px = median_of(matches);
        for (const Match& match : matches) miss.pairs.push_back(match.pair);
    }
    return misses;
}

}  // namespace vs
