// Small squares of a picture, and where each has gone in a later one.
#pragma once

#include <array>
#include <optional>

#include <glm/mat2x2.hpp>

#include "core/backend/cutouts.hpp"

namespace vs {

/// Reads squares of one frame.
class SquareReader {
public:
    static constexpr int side = 34;
    /// Grey levels, slightly blurred, row after row.
    using Square = std::array<float, std::size_t{side} * side>;

    SquareReader(const Cutouts& cutouts, const Frame& frame) : cutouts_(cutouts), frame_(frame) {}

    /// The blur takes one more pixel on each side.
    [[nodiscard]] static bool holds(const Frame& frame, glm::ivec2 corner);
    [[nodiscard]] bool holds(glm::ivec2 corner) const { return holds(frame_, corner); }
    /// If the frame holds it.
    static void order(Cutouts& cutouts, const Frame& frame, glm::ivec2 corner);
    [[nodiscard]] Square read(glm::ivec2 corner) const;

private:
    const Cutouts& cutouts_;
    const Frame& frame_;
};

/// The middle of a square, as it once looked.
class Swatch {
public:
    static constexpr int side = 16;
    /// How far from where it is expected it can be found, in pixels.
    static constexpr int reach = (SquareReader::side - side) / 2 - 1;

    struct Step {
        glm::dvec2 pixels{0};
        /// The inverse of their covariance. An edge says nothing about a step along it.
        glm::dmat2 information{0};
    };

    Swatch(const SquareReader& reader, glm::ivec2 corner);

    /// The mean square of its slopes, less their mean.
    [[nodiscard]] float detail() const { return (slopes_[0][0] + slopes_[1][1]) / count; }
    /// What follow() will read.
    void order(Cutouts& cutouts, const Frame& frame, glm::dvec2 expected_step) const;
    /// Since the last call. One that is lost or has strayed starts again from what is now in its first place.
    std::optional<Step> follow(const SquareReader& reader, glm::dvec2 expected_step);

private:
    static constexpr std::size_t count = std::size_t{side} * side;
    using Values = std::array<float, count>;

    /// Each less its mean, so that a change of exposure moves nothing.
    struct Look {
        Values levels{}, right{}, down{};
        float energy = 0;

        /// `at` is from the square's middle.
        Look(const SquareReader::Square& square, glm::vec2 at);
    };

    [[nodiscard]] glm::vec2 search(const SquareReader::Square& square) const;
    /// Moves `at` to where it fits best, and returns how well that is known, if it fits at all.
    std::optional<glm::dmat2> settle(const SquareReader::Square& square, glm::vec2& at) const;

    glm::ivec2 corner_;
    Look look_;
    glm::mat2 slopes_{0};
    glm::dvec2 shift_{0};
};

}  // namespace vs
