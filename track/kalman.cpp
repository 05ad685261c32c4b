#include "track/kalman.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace vs {

using glm::transpose;

Kalman Kalman::start(const Detection& detection, double speed_sigma) {
    const glm::dmat3 vv(square(speed_sigma));
    const glm::dmat3 pv = -detection.lag * vv;
    return {detection.position + detection.lag * detection.velocity, glm::dvec3(0),
            detection.covariance - pv * transpose(detection.lag), pv, vv};
}

void Kalman::predict(double elapsed_s, double agility) {
    const double t = elapsed_s;
    position += velocity * t;
    pp += (pv + transpose(pv)) * t + vv * (t * t) + glm::dmat3(agility * t * t * t / 3);
    pv += vv * t + glm::dmat3(agility * t * t / 2);
    vv += glm::dmat3(agility * t);
}

void Kalman::jolt(double speed_sigma, double ago_s) {
    // It may have come at any time since then, which loosens the tie between position and velocity.
    const double variance = square(speed_sigma);
    pp += glm::dmat3(variance * ago_s * ago_s / 3);
    pv += glm::dmat3(variance * ago_s / 2);
    vv += glm::dmat3(variance);
}

double Kalman::Surprise::size2() const {
    return glm::dot(offset, glm::inverse(covariance) * offset);
}

Kalman::Surprise Kalman::surprise_at(const Detection& detection) const {
    const glm::dmat3& lag = detection.lag;
    const glm::dmat3 mixed = pv * transpose(lag);
    return {detection.position - position - lag * (velocity - detection.velocity),
            pp + mixed + transpose(mixed) + lag * vv * transpose(lag) + detection.covariance};
}

void Kalman::update(const Detection& detection) {
    const Surprise surprise = surprise_at(detection);
    const glm::dmat3 weight = glm::inverse(surprise.covariance);
    const glm::dmat3 with_position = pp + pv * transpose(detection.lag);
    const glm::dmat3 with_velocity = transpose(pv) + vv * transpose(detection.lag);
    position += with_position * weight * surprise.offset;
    velocity += with_velocity * weight * surprise.offset;
    pp -= with_position * weight * transpose(with_position);
    pv -= with_position * weight * transpose(with_velocity);
    vv -= with_velocity * weight * transpose(with_velocity);
    pp = 0.5 * (pp + transpose(pp));
    vv = 0.5 * (vv + transpose(vv));
}

void Kalman::absorb(glm::dvec3 offset, const glm::dmat3& covariance) {
    const glm::dmat3 slope = transpose(pv) * glm::inverse(pp);
    position += offset;
    velocity += slope * offset;
    vv += slope * (covariance - pp) * transpose(slope);
    vv = 0.5 * (vv + transpose(vv));
    pv = covariance * transpose(slope);
    pp = covariance;
}

}  // namespace vs
