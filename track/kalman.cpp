#include "track/kalman.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace vs {
namespace {

using glm::transpose;

/// A matrix of 6 x 6, by rows of blocks.
struct Blocks {
    glm::dmat3 a, b, c, d;

    Blocks operator*(const Blocks& other) const {
        return {a * other.a + b * other.c, a * other.b + b * other.d, c * other.a + d * other.c,
                c * other.b + d * other.d};
    }
};

Blocks covariance_of(const glm::dmat3& pp, const glm::dmat3& pv, const glm::dmat3& vv) {
    return {pp, pv, transpose(pv), vv};
}

Blocks inverse_covariance(const Kalman& state) {
    const glm::dmat3 first = glm::inverse(state.pp);
    const glm::dmat3 slope = first * state.pv;
    const glm::dmat3 rest = glm::inverse(state.vv - transpose(state.pv) * slope);
    return covariance_of(first + slope * rest * transpose(slope), -slope * rest, rest);
}

glm::dmat3 symmetric(const glm::dmat3& matrix) {
    return 0.5 * (matrix + transpose(matrix));
}

}  // namespace

void Measurement::add(glm::dvec3 position, const glm::dmat3& covariance) {
    const glm::dmat3 weight = glm::inverse(covariance);
    information += weight;
    pull += weight * (position - about);
}

void Kalman::predict(double elapsed_s, double agility) {
    const double t = elapsed_s;
    const double gained = agility * std::abs(t);
    position += velocity * t;
    pp += (pv + transpose(pv)) * t + vv * (t * t) + glm::dmat3(gained * t * t / 3);
    pv += vv * t + glm::dmat3(gained * t / 2);
    vv += glm::dmat3(gained);
}

void Kalman::update(const Measurement& measurement) {
    const glm::dmat3 covariance = symmetric(glm::inverse(glm::inverse(pp) + measurement.information));
    absorb(covariance * (measurement.pull + measurement.information * (measurement.about - position)), covariance);
}

void Kalman::absorb(glm::dvec3 offset, const glm::dmat3& covariance) {
    const glm::dmat3 slope = transpose(pv) * glm::inverse(pp);
    position += offset;
    velocity += slope * offset;
    vv = symmetric(vv + slope * (covariance - pp) * transpose(slope));
    pv = covariance * transpose(slope);
    pp = covariance;
}

void Kalman::smooth(const Kalman& later, double elapsed_s, double agility) {
    Kalman expected = *this;
    expected.predict(elapsed_s, agility);
    const Blocks gain =
        Blocks{pp + pv * elapsed_s, pv, transpose(pv) + vv * elapsed_s, vv} * inverse_covariance(expected);
    const glm::dvec3 moved = later.position - expected.position;
    const glm::dvec3 sped = later.velocity - expected.velocity;
    position += gain.a * moved + gain.b * sped;
    velocity += gain.c * moved + gain.d * sped;
    const Blocks change = gain * covariance_of(later.pp - expected.pp, later.pv - expected.pv, later.vv - expected.vv) *
                          Blocks{transpose(gain.a), transpose(gain.c), transpose(gain.b), transpose(gain.d)};
    pp = symmetric(pp + change.a);
    pv += change.b;
    vv = symmetric(vv + change.d);
}

Kalman::Distance Kalman::distance_to(const Kalman& other) const {
    const Kalman apart{other.position - position, other.velocity - velocity, pp + other.pp, pv + other.pv,
                       vv + other.vv};
    const Blocks weight = inverse_covariance(apart);
    return {glm::dot(apart.position, weight.a * apart.position + 2.0 * (weight.b * apart.velocity)) +
                glm::dot(apart.velocity, weight.d * apart.velocity),
            std::log(glm::determinant(apart.pp) / glm::determinant(weight.d))};
}

}  // namespace vs
