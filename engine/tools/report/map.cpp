#include <algorithm>
#include <array>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "engine/tools/report/sections.hpp"
#include "io/export/markup.hpp"

namespace vs::report {
namespace {

/// The template has a class for each.
constexpr std::size_t levels = 6;

/// With a dot at its end.
std::string draw_line(const View& view, std::span<const glm::dvec3> line) {
    constexpr double least_step = 1;
    glm::dvec2 last = view.at(line.front());
    std::string path = fmt::format("M{:.1f} {:.1f}", last.x, last.y);
    for (const glm::dvec3& place : line) {
        const glm::dvec2 next = view.at(place);
        if (glm::distance(last, next) < least_step && &place != &line.back()) continue;
        path += fmt::format(" {:.1f} {:.1f}", next.x, next.y);
        last = next;
    }
    return fmt::format(R"(<path class="flight" d="{}"/><path class="flight end" d="M{:.1f} {:.1f}h0"/>)", path, last.x,
                       last.y);
}

/// The least count of each level. They rise by one factor, as a flyway is far denser than what lies around it.
std::vector<std::int64_t> thresholds_of(const View& view) {
    const auto most = static_cast<double>(std::ranges::max(view.counts));
    std::vector<std::int64_t> all{1};
    for (std::size_t level = 1; level < levels; ++level) {
        const double least =
            most * std::pow(std::min(std::pow(most, 1.0 / levels), 2.5), -static_cast<double>(levels - level));
        all.push_back(std::max<std::int64_t>(all.back() + 1, most > 0 ? std::llround(least) : 0));
    }
    return all;
}

std::string draw_density(const View& view, std::string& legend) {
    const std::vector<std::int64_t> thresholds = thresholds_of(view);
    std::string areas;
    legend += "Positions in a square, from:";
    // Each level lies on those below it, which leaves no seams and needs few rectangles.
    for (std::size_t level = 0; level < levels; ++level) {
        areas += fmt::format(R"(<path class="area level{}" d=")", level);
        for (int y = 0; y < view.cells.y; ++y) {
            const std::int64_t* row = &view.counts[static_cast<std::size_t>(y) * view.cells.x];
            for (int x = 0; x < view.cells.x; ++x) {
                const int first = x;
                while (x < view.cells.x && row[x] >= thresholds[level]) ++x;
                if (x > first)
                    areas += fmt::format("M{0:g} {1:g}H{2:g}v{3:g}H{0:g}Z", first * View::cell, y * View::cell,
                                         x * View::cell, View::cell);
            }
        }
        areas += "\"/>";
        legend += fmt::format(R"( &ensp;<span class="key level{}"></span>{})", level,
                              count_text(static_cast<double>(thresholds[level])));
    }
    legend += ".";
    if (view.beyond > 0)
        legend += fmt::format(" The view leaves out {}.", counted(static_cast<double>(view.beyond), "position"));
    return areas;
}

struct Drawing {
    std::string shapes, names;

    void name(glm::dvec2 place, std::string_view text) {
        names += fmt::format(R"(<text class="name" x="{:.1f}" y="{:.1f}" text-anchor="middle">{}</text>)", place.x,
                             place.y, markup_text(text));
    }
};

void draw_zone(const View& view, const Zone& zone, Drawing& drawing) {
    if (zone.is_sphere()) {
        const glm::dvec2 centre = view.at(zone.centre);
        const glm::dvec2 radii = glm::abs(view.at(zone.centre + zone.radius_m) - centre);
        drawing.shapes += fmt::format(R"(<ellipse class="zone" cx="{:.1f}" cy="{:.1f}" rx="{:.1f}" ry="{:.1f}"/>)",
                                      centre.x, centre.y, radii.x, radii.y);
        return drawing.name({centre.x, centre.y - radii.y - 4}, zone.name);
    }
    std::vector<glm::dvec2> outline;
    glm::dvec2 low(INFINITY), high(-INFINITY);
    for (const glm::dvec2 corner : zone.polygon) {
        outline.push_back(view.at({corner, zone.top_m}));
        low = glm::min(low, outline.back());
        high = glm::max(high, view.at({corner, zone.bottom_m}));
    }
    if (view.axes.y == 2) outline = {low, {high.x, low.y}, high, {low.x, high.y}};
    drawing.shapes += R"(<polygon class="zone" points=")";
    for (const glm::dvec2 corner : outline) drawing.shapes += fmt::format("{:.1f},{:.1f} ", corner.x, corner.y);
    drawing.shapes += "\"/>";
    drawing.name({(low.x + high.x) / 2, low.y - 4}, zone.name);
}

std::string draw_view(const Survey& survey, const Positions& positions, const View& view, const std::string& title) {
    const bool is_from_above = view.axes.y != 2;
    std::string remark;
    std::string flights;
    if (view.counts.empty()) {
        remark = "A dot marks the end of each track.";
        for (const auto& [id, line] : positions.lines)
            flights +=
                fmt::format("<a href=\"#track-{0}\"><title>Track {0}</title>{1}</a>\n", id, draw_line(view, line));
    } else {
        flights = draw_density(view, remark);
    }
    Drawing site;
    for (const Zone& zone : survey.scene.zones) draw_zone(view, zone, site);
    for (const SceneCamera& camera : survey.scene.cameras) {
        if (!camera.has_position) continue;
        const glm::dvec2 place = view.at(camera.pose.position);
        site.shapes += fmt::format(R"(<path class="camera" d="M{:.1f} {:.1f}l4 7h-8Z"/>)", place.x, place.y - 4);
        if (is_from_above) site.name({place.x, place.y + 13}, camera.name);
    }
    if (is_from_above && !survey.scene.cameras.empty()) remark += " Triangles are cameras.";
    const std::string shapes = fmt::format("<g{}>{}</g>", is_from_above ? " id=\"site\"" : "", site.shapes);
    return figure(title, remark, view.plot.svg(title, flights + shapes, site.names));
}

}  // namespace

std::string locator(const Positions& positions, int id) {
    const glm::dvec2 size = positions.above.plot.size;
    return fmt::format(R"(<svg role="img" aria-label="Its place on the map" viewBox="0 0 {:.0f} {:.0f}">)"
                       R"(<use href="#site"/>{}</svg>)",
                       size.x, size.y, draw_line(positions.above, positions.lines.at(id)));
}

std::string map_section(const Survey& survey, const Positions& positions) {
    if (survey.flights.empty()) return no_tracks;
    return draw_view(survey, positions, positions.above, "From above") +
           draw_view(survey, positions, positions.side, "From the side");
}

}  // namespace vs::report
