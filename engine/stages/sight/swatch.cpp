#include "engine/stages/sight/swatch.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace vs {
namespace {

constexpr int wide = SquareReader::side;
/// A patch must correlate by this much. Blurred noise reaches about 0.5 somewhere in a square.
constexpr float least_likeness = 0.8F;
/// The blur spreads each pixel's noise over about this many. Codecs copy what is fainter than the second, in grey
/// levels, from frame to frame, so no picture is taken to have less noise.
constexpr double blur_area = 7, least_noise = 0.5;
/// What two patches of mere noise seem to know of a step, in inverse square pixels.
constexpr double chance_information = 2;
constexpr double furthest_px = 24;

/// In lanes, as a compiler may not reorder a sum of floats.
template <std::size_t Count>
float dot(const std::array<float, Count>& one, const std::array<float, Count>& other) {
    std::array<float, 8> lanes{};
    for (std::size_t at = 0; at < Count; at += lanes.size()) {
        for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += one[at + lane] * other[at + lane];
    }
    return ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
}

template <std::size_t Count>
void take_out_mean(std::array<float, Count>& values) {
    std::array<float, Count> shares;
    shares.fill(1.0F / Count);
    const float mean = dot(values, shares);
    for (float& value : values) value -= mean;
}

/// Lowers each eigenvalue of a symmetric matrix, but not below 0.
glm::dmat2 lowered(const glm::dmat2& matrix, double by) {
    const double angle = std::atan2(2 * matrix[0][1], matrix[0][0] - matrix[1][1]) / 2;
    glm::dmat2 result(0);
    for (const glm::dvec2 axis : {glm::dvec2(std::cos(angle), std::sin(angle)), {-std::sin(angle), std::cos(angle)}})
        result += std::max(glm::dot(axis, matrix * axis) - by, 0.0) * glm::outerProduct(axis, axis);
    return result;
}

Excerpt excerpt_at(glm::ivec2 corner) {
    return {corner - 1, glm::ivec2(wide + 2)};
}

}  // namespace

bool SquareReader::holds(const Frame& frame, glm::ivec2 corner) {
    const glm::ivec2 size = frame.planes.size;
    return corner.x > 0 && corner.y > 0 && corner.x + side < size.x && corner.y + side < size.y;
}

void SquareReader::order(Cutouts& cutouts, const Frame& frame, glm::ivec2 corner) {
    if (holds(frame, corner)) cutouts.order(frame, excerpt_at(corner));
}

SquareReader::Square SquareReader::read(glm::ivec2 corner) const {
    const Planes planes = cutouts_.of(frame_, excerpt_at(corner));
    std::array<float, std::size_t{side} * (side + 2)> across;
    for (int y = 0; y < side + 2; ++y) {
        std::array<float, side + 2> codes;
        const std::uint8_t* row = row_of(planes.luma, planes.luma_pitch, y);
        for (int x = 0; x < side + 2; ++x) codes[x] = static_cast<float>(planes.sample(row, x));
        for (int x = 0; x < side; ++x) across[y * side + x] = codes[x] + 2 * codes[x + 1] + codes[x + 2];
    }
    const float scale = 255 / (planes.levels.bright - planes.levels.dark) / 16;
    Square square;
    for (std::size_t at = 0; at < square.size(); ++at)
        square[at] = scale * (across[at] + 2 * across[at + side] + across[at + side + side]);
    return square;
}

Swatch::Look::Look(const SquareReader::Square& square, glm::vec2 at) {
    constexpr int rimmed = side + 2;
    const glm::ivec2 whole = glm::clamp(glm::ivec2(glm::floor(at)), -reach, reach - 1);
    const glm::vec2 part = at - glm::vec2(whole);
    std::array<float, std::size_t{rimmed} * rimmed> moved;
    for (int y = 0; y < rimmed; ++y) {
        const float* row = &square[(reach + whole.y + y) * wide + reach + whole.x];
        for (int x = 0; x < rimmed; ++x) {
            moved[y * rimmed + x] = glm::mix(glm::mix(row[x], row[x + 1], part.x),
                                             glm::mix(row[x + wide], row[x + wide + 1], part.x), part.y);
        }
    }
    for (int y = 0; y < side; ++y) {
        const float* row = &moved[(y + 1) * rimmed + 1];
        for (int x = 0; x < side; ++x) {
            levels[y * side + x] = row[x];
            right[y * side + x] = (row[x + 1] - row[x - 1]) / 2;
            down[y * side + x] = (row[x + rimmed] - row[x - rimmed]) / 2;
        }
    }
    for (Values* values : {&levels, &right, &down}) take_out_mean(*values);
    energy = dot(levels, levels) + 1e-3F;
}

Swatch::Swatch(const SquareReader& reader, glm::ivec2 corner) : corner_(corner), look_(reader.read(corner), {0, 0}) {
    const float both = dot(look_.right, look_.down);
    slopes_ = {dot(look_.right, look_.right), both, both, dot(look_.down, look_.down)};
}

glm::vec2 Swatch::search(const SquareReader::Square& square) const {
    glm::vec2 best(0);
    float most = -INFINITY;
    for (int y = 1 - reach; y < reach; y += 2) {
        for (int x = 1 - reach; x < reach; x += 2) {
            Values levels;
            for (int row = 0; row < side; ++row)
                std::copy_n(&square[(reach + 1 + y + row) * wide + reach + 1 + x], side, &levels[row * side]);
            take_out_mean(levels);
            const float likeness = dot(levels, look_.levels) / std::sqrt(dot(levels, levels) + 1e-3F);
            if (likeness > most) std::tie(most, best) = std::pair(likeness, glm::vec2(x, y));
        }
    }
    return best;
}

/// Lucas and Kanade's method.
std::optional<glm::dmat2> Swatch::settle(const SquareReader::Square& square, glm::vec2& at) const {
    const glm::mat2 inverse = glm::inverse(slopes_ + glm::mat2(1));
    const glm::vec2 own(dot(look_.right, look_.levels), dot(look_.down, look_.levels));
    for (int round = 0; round < 10; ++round) {
        const Look now(square, at);
        const float gain = std::sqrt(look_.energy / now.energy);
        const glm::vec2 change =
            inverse * (own - gain * glm::vec2(dot(look_.right, now.levels), dot(look_.down, now.levels)));
        at += change;
        if (std::max(std::abs(at.x), std::abs(at.y)) > reach) break;
        if (glm::length(change) > 0.05F) continue;

        const float likeness = gain * dot(look_.levels, now.levels) / look_.energy;
        if (likeness < least_likeness) break;
        // Only the slopes that both pictures have, as noise has slopes too.
        const double both = (dot(look_.right, now.down) + dot(look_.down, now.right)) / 2;
        const glm::dmat2 shared(dot(look_.right, now.right), both, both, dot(look_.down, now.down));
        const double noise2 = 2.0 * (1 - likeness) * look_.energy / count + least_noise * least_noise;
        return lowered(shared * (gain / (blur_area * noise2)), chance_information);
    }
    return std::nullopt;
}

void Swatch::order(Cutouts& cutouts, const Frame& frame, glm::dvec2 expected_step) const {
    SquareReader::order(cutouts, frame, corner_);
    if (const glm::dvec2 whole = glm::round(shift_ + expected_step); glm::length(whole) < 4 * furthest_px)
        SquareReader::order(cutouts, frame, corner_ + glm::ivec2(whole));
}

std::optional<Swatch::Step> Swatch::follow(const SquareReader& reader, glm::dvec2 expected_step) {
    std::optional<Step> step;
    const glm::dvec2 whole = glm::round(shift_ + expected_step);
    if (glm::length(whole) < 4 * furthest_px && reader.holds(corner_ + glm::ivec2(whole))) {
        const SquareReader::Square square = reader.read(corner_ + glm::ivec2(whole));
        glm::vec2 at = shift_ + expected_step - whole;
        std::optional<glm::dmat2> information = settle(square, at);
        if (!information) information = settle(square, at = search(square));
        if (information) step = Step{whole + glm::dvec2(at) - shift_, *information};
    }
    if (step) shift_ += step->pixels;
    if (!step || glm::length(shift_) > furthest_px) *this = Swatch(reader, corner_);
    return step;
}

}  // namespace vs
