#include "engine/tools/report/positions.hpp"

#include <algorithm>

#include <glm/common.hpp>

namespace vs::report {
namespace {

constexpr std::int64_t most_line_points = 200;

struct Box {
    glm::dvec3 low{INFINITY}, high{-INFINITY};

    void add(glm::dvec3 place) {
        low = glm::min(low, place);
        high = glm::max(high, place);
    }
};

/// Without the few strays among many tracks, which would leave the rest a speck.
Box usual_box(std::span<const Flight> flights) {
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<double> values;
        for (const Flight& flight : flights) {
            values.push_back(axis == 2 ? flight.summary.height_min_m : flight.first[axis]);
            values.push_back(axis == 2 ? flight.summary.height_max_m : flight.last[axis]);
        }
        std::ranges::sort(values);
        const std::size_t strays = values.size() / 500;
        box.low[axis] = values[strays];
        box.high[axis] = values[values.size() - 1 - strays];
    }
    return box;
}

void add_site(const Scene& scene, Box& box) {
    for (const SceneCamera& camera : scene.cameras) {
        if (camera.has_position) box.add(camera.pose.position);
    }
    for (const Zone& zone : scene.zones) {
        if (zone.is_sphere()) {
            box.add(zone.centre - zone.radius_m);
            box.add(zone.centre + zone.radius_m);
        }
        for (const glm::dvec2 corner : zone.polygon) {
            box.add({corner, zone.bottom_m});
            box.add({corner, zone.top_m});
        }
    }
}

/// A metre is as long across as up, but that a flat site's heights are stretched.
View view_of(const Scene& scene, const Box& box, glm::ivec2 axes, double most_height) {
    constexpr double width = full_width - Plot::left - Plot::right, least_height = 160, margin = 1.14;
    const glm::dvec3 middle = (box.low + box.high) / 2.0;
    const glm::dvec3 needed = glm::max(margin * (box.high - box.low), 0.1);
    const double scale = std::min(width / needed[axes.x], most_height / needed[axes.y]);
    const glm::dvec2 size(width, std::fmax(scale * needed[axes.y], least_height));
    glm::dvec2 half = size / scale / 2.0;
    if (axes.y == 2 && scale * needed.z < least_height / 3) half.y = needed.z / 2;
    const auto axis = [&](int index, double half_m, double length) {
        const auto names =
            scene.rig.knows_north ? std::array{"east", "north", "height"} : std::array{"x", "y", "height"};
        return Axis::of_numbers(std::string(names.at(index)) + " (m)", middle[index] - half_m, middle[index] + half_m,
                                static_cast<int>(length / (index == axes.x ? 45 : 30)));
    };
    return {axes, {size, axis(axes.x, half.x, size.x), axis(axes.y, half.y, size.y)}, glm::ceil(size / View::cell)};
}

void count_in(View& view, glm::dvec3 place) {
    const glm::dvec2 cell = view.at(place) / View::cell;
    if (cell.x >= 0 && cell.y >= 0 && cell.x < view.cells.x && cell.y < view.cells.y)
        ++view.counts[static_cast<std::size_t>(cell.y) * view.cells.x + static_cast<std::size_t>(cell.x)];
    else
        ++view.beyond;
}

}  // namespace

Positions::Positions(TrackStore& store, const Survey& survey, const Meanwhile& meanwhile) {
    if (survey.flights.empty()) return;
    const bool is_dense = survey.flights.size() > most_lines;
    const auto frame = [&](Box box) {
        const glm::dvec3 flown = box.high - box.low;
        add_site(survey.scene, box);
        above = view_of(survey.scene, box, {0, 1}, 470);
        side = view_of(survey.scene, box, {flown.y > flown.x ? 1 : 0, 2}, 240);
    };
    if (is_dense) {
        frame(usual_box(survey.flights));
        for (View* view : {&above, &side}) view->counts.resize(static_cast<std::size_t>(view->cells.x) * view->cells.y);
    }

    struct Sample {
        std::int64_t stride = 1, seen = 0;
        std::vector<std::pair<double, glm::dvec3>> points;
    };
    std::map<int, Sample> samples;
    double lowest_m = INFINITY, highest_m = -INFINITY;
    for (const Flight& flight : survey.flights) {
        const TrackSummary& track = flight.summary;
        lowest_m = std::min(lowest_m, track.height_min_m);
        highest_m = std::max(highest_m, track.height_max_m);
        if (!is_dense || flight.listing == Flight::Listing::film)
            samples[track.id] = {
                1 + track.points / most_line_points, 0, {{-INFINITY, flight.first}, {INFINITY, flight.last}}};
    }
    heights = Bins::over(lowest_m, highest_m);

    Box flown;
    const auto all = static_cast<double>(store.counts().points);
    std::int64_t read = 0;
    store.for_each_point({.with_rejected = false}, TrackStore::PointOrder::any, [&](const StoredPoint& stored) {
        const TrackPoint& point = stored.point;
        if (read++ % 20'000 == 0) meanwhile(static_cast<double>(read) / all);
        if ((survey.is_excerpt || survey.filter.narrows()) && survey.flight(point.id) == nullptr) return;
        ++count;
        heights.add(point.position.z);
        if (is_dense) {
            count_in(above, point.position);
            count_in(side, point.position);
        } else {
            flown.add(point.position);
        }
        const auto sample = samples.find(point.id);
        if (sample != samples.end() && ++sample->second.seen % sample->second.stride == 0)
            sample->second.points.emplace_back(point.time_s, point.position);
    });
    if (!is_dense) frame(flown);
    for (auto& [id, sample] : samples) {
        std::ranges::sort(sample.points, {}, [](const auto& point) { return point.first; });
        for (const auto& [time_s, place] : sample.points) lines[id].push_back(place);
    }
}

}  // namespace vs::report
