#include "render/view/sketch.hpp"

#include <algorithm>
#include <array>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/packing.hpp>

namespace vs {
namespace {

void add_quad(std::vector<Sketch::Vertex>& vertices, const std::array<Sketch::Vertex, 4>& corners) {
    for (const std::size_t corner : {0, 1, 2, 2, 1, 3}) vertices.push_back(corners[corner]);
}

std::uint32_t blend(std::uint32_t from, std::uint32_t to, double share) {
    return glm::packUnorm4x8(glm::mix(glm::unpackUnorm4x8(from), glm::unpackUnorm4x8(to), static_cast<float>(share)));
}

}  // namespace

void Sketch::start(const Camera& viewpoint, double near_m, float scale) {
    viewpoint_ = viewpoint;
    near_m_ = near_m;
    scale_ = scale;
    strokes_.clear();
    pictures_.clear();
    patches_.clear();
    labels_.clear();
}

std::optional<glm::vec3> Sketch::project(glm::dvec3 world) const {
    const double depth = viewpoint_.depth(world);
    const std::optional<glm::vec2> pixel = depth >= near_m_ ? viewpoint_.project(world) : std::nullopt;
    return pixel ? std::optional(glm::vec3(*pixel, depth)) : std::nullopt;
}

bool Sketch::is_torn(glm::vec3 a, glm::vec3 b) const {
    return is_fisheye(viewpoint_.lens) && glm::length(glm::vec2(a - b)) > viewpoint_.lens.focal.x;
}

bool Sketch::is_torn(const std::array<Vertex, 4>& corners) const {
    return is_torn(corners[0].place, corners[3].place) || is_torn(corners[1].place, corners[2].place);
}

void Sketch::straight_line(glm::dvec3 from, glm::dvec3 to, Pen pen, std::uint32_t end_colour) {
    const std::optional<glm::vec3> a = project(from);
    const std::optional<glm::vec3> b = project(to);
    if (!a || !b || is_torn(*a, *b)) return;
    const glm::vec2 along(*b - *a);
    if (!(glm::length(along) > 1e-3F)) return;
    const float half = 0.5F * pen.width * scale_;
    const float reach = half + 1;
    const glm::vec3 across(glm::normalize(glm::vec2(-along.y, along.x)) * reach, 0);
    add_quad(strokes_, {{{*a - across, {-reach, 0, 0, half}, pen.colour},
                         {*a + across, {reach, 0, 0, half}, pen.colour},
                         {*b - across, {-reach, 0, 0, half}, end_colour},
                         {*b + across, {reach, 0, 0, half}, end_colour}}});
}

void Sketch::piece_of_line(glm::dvec3 from, glm::dvec3 to, Pen pen, std::uint32_t end_colour, double begin,
                           double end) {
    straight_line(glm::mix(from, to, begin), glm::mix(from, to, end), {blend(pen.colour, end_colour, begin), pen.width},
                  blend(pen.colour, end_colour, end));
}

/// No plane bounds what a fisheye sees, and its pixels stay in range, so the whole line is cut into equal angles.
void Sketch::line_through_fisheye(glm::dvec3 from, glm::dvec3 to, Pen pen, std::uint32_t end_colour) {
    constexpr double widest_piece = 0.03;
    const glm::dvec3 a = from - viewpoint_.pose.position;
    const glm::dvec3 b = to - viewpoint_.pose.position;
    const double angle = std::atan2(glm::length(glm::cross(a, b)), glm::dot(a, b));
    if (!(angle > 0)) return;
    const auto pieces = static_cast<int>(std::ceil(angle / widest_piece));
    const auto share_at = [&](int piece) {
        const double turned = angle * piece / pieces;
        const double before = glm::length(a) * std::sin(turned);
        return before / (before + glm::length(b) * std::sin(angle - turned));
    };
    for (int piece = 0; piece < pieces; ++piece)
        piece_of_line(from, to, pen, end_colour, share_at(piece), share_at(piece + 1));
}

void Sketch::line(glm::dvec3 from, glm::dvec3 to, Pen pen, std::uint32_t end_colour) {
    if (is_fisheye(viewpoint_.lens)) return line_through_fisheye(from, to, pen, end_colour);
    // Cut to the near plane and to the sides of the view, beyond which pixel coordinates lose their precision.
    const Lens& lens = viewpoint_.lens;
    const glm::dvec2 margin = 0.05F * (lens.high - lens.low);
    const glm::dvec2 low = glm::dvec2(lens.low) - margin;
    const glm::dvec2 high = glm::dvec2(lens.high) + margin;
    const auto clearances = [&](glm::dvec3 world) {
        const glm::dvec3 p = viewpoint_.pose.to_camera(world);
        return std::array{p.z - 1.001 * near_m_, p.x - low.x * p.z, high.x * p.z - p.x, p.y - low.y * p.z,
                          high.y * p.z - p.y};
    };
    const std::array a = clearances(from);
    const std::array b = clearances(to);
    double first = 0;
    double last = 1;
    for (std::size_t plane = 0; plane < a.size(); ++plane) {
        if (a[plane] < 0 && b[plane] < 0) return;
        if (a[plane] < 0) first = std::max(first, a[plane] / (a[plane] - b[plane]));
        if (b[plane] < 0) last = std::min(last, a[plane] / (a[plane] - b[plane]));
    }
    if (first >= last) return;
    if (first == 0 && last == 1 && !lens.distorted) return straight_line(from, to, pen, end_colour);

    const int pieces = lens.distorted ? 16 : 1;
    for (int piece = 0; piece < pieces; ++piece) {
        const double begin = glm::mix(first, last, static_cast<double>(piece) / pieces);
        const double end = glm::mix(first, last, static_cast<double>(piece + 1) / pieces);
        piece_of_line(from, to, pen, end_colour, begin, end);
    }
}

void Sketch::ring(glm::dvec3 centre, float radius_px, Pen pen) {
    const std::optional<glm::vec3> middle = project(centre);
    if (!middle) return;
    const float half = 0.5F * pen.width * scale_;
    const float reach = radius_px * scale_ + half + 1;
    const auto corner = [&](float x, float y) {
        return Vertex{*middle + glm::vec3(x, y, 0), {x, y, radius_px * scale_, half}, pen.colour};
    };
    add_quad(strokes_, {corner(-reach, -reach), corner(reach, -reach), corner(-reach, reach), corner(reach, reach)});
}

void Sketch::fill(const std::array<glm::dvec3, 4>& corners, std::uint32_t colour) {
    std::array<Vertex, 4> vertices{};
    for (std::size_t corner = 0; corner < corners.size(); ++corner) {
        const std::optional<glm::vec3> place = project(corners[corner]);
        if (!place) return;
        vertices[corner] = {*place, {0, 0, 0, 1}, colour};  // the middle of a stroke, all over
    }
    if (!is_torn(vertices)) add_quad(strokes_, vertices);
}

void Sketch::picture(std::size_t camera, std::span<const glm::dvec3> lattice, int side) {
    const auto first = static_cast<std::uint32_t>(pictures_.size());
    for (int cell = 0; cell < square(side - 1); ++cell) {
        std::array<Vertex, 4> corners{};
        bool visible = true;
        for (int corner = 0; corner < 4 && visible; ++corner) {
            const glm::ivec2 at(cell % (side - 1) + corner % 2, cell / (side - 1) + corner / 2);
            const std::optional<glm::vec3> place = project(row_of(lattice.data(), side, at.y)[at.x]);
            visible = place.has_value();
            corners[static_cast<std::size_t>(corner)] = {
                place.value_or(glm::vec3(0)), {glm::vec2(at) / static_cast<float>(side - 1), 0, 0}, rgba(0xE6E6E6)};
        }
        if (visible && !is_torn(corners)) add_quad(pictures_, corners);
    }
    patches_.push_back({camera, first, static_cast<std::uint32_t>(pictures_.size()) - first});
}

void Sketch::label(glm::dvec3 at, std::string text, std::uint32_t colour) {
    if (const std::optional<glm::vec3> place = project(at)) labels_.push_back({*place, colour, std::move(text)});
}

void Sketch::tag(glm::dvec3 at, std::string text, std::uint32_t colour, float below_px) {
    if (const std::optional<glm::vec3> place = project(at))
        labels_.push_back({*place + glm::vec3(0, below_px * scale_, 0), colour, std::move(text), true});
}

bool Sketch::is_covered(glm::vec3 place) const {
    const auto area = [&](glm::vec3 a, glm::vec3 b) {
        return (a.x - place.x) * (b.y - place.y) - (a.y - place.y) * (b.x - place.x);
    };
    for (std::size_t first = 0; first < pictures_.size(); first += 3) {
        const glm::vec3 a = pictures_[first].place;
        const glm::vec3 b = pictures_[first + 1].place;
        const glm::vec3 c = pictures_[first + 2].place;
        glm::vec3 weights(area(b, c), area(c, a), area(a, b));
        weights /= weights.x + weights.y + weights.z;
        // It is the inverse of depth that is linear across the view.
        if (weights.x >= 0 && weights.y >= 0 && weights.z >= 0 &&
            glm::dot(weights, place.z / glm::vec3(a.z, b.z, c.z)) > 1)
            return true;
    }
    return false;
}

}  // namespace vs
