// Cameras while they are being corrected, and what they saw as directions in the world.
#pragma once

#include <array>

#include "core/geometry/rig_state.hpp"
#include "track/trails.hpp"

namespace vs::refine {

/// Where each unknown of a camera starts in an Adjustment. The principal point is none: flights can hardly tell it from
/// the aim, and on real footage it soaks up other errors and bends the rig.
namespace part {
inline constexpr std::size_t turn = 0;      ///< A rotation vector in the world.
inline constexpr std::size_t delay = 3;     ///< Seconds to add to its clock.
inline constexpr std::size_t zoom = 4;      ///< The logarithm of a factor on its focal length.
inline constexpr std::size_t place = 5;     ///< Metres along each axis.
inline constexpr std::size_t bend = 8;      ///< The first three coefficients of radial distortion.
inline constexpr std::size_t drift = 11;    ///< What its clock loses in a second.
inline constexpr std::size_t readout = 12;  ///< Seconds from its first row to its last.
inline constexpr std::size_t count = 13;
}  // namespace part

using Adjustment = std::array<double, part::count>;

/// The start of an Adjustment. Between two cameras, these parts can stand in for most of the others.
inline constexpr std::size_t unknowns = 5;
using Correction = std::array<double, unknowns>;

/// A direction to something, and how a Correction moves it.
struct Bearing {
    double time_s = 0;
    glm::dvec3 direction{0};
    glm::dvec3 rate{0};  ///< A second.
    glm::dvec3 zoom{0};  ///< For a unit of the focal length's logarithm.
    double sigma_px = 1;
    bool bridged = false;  ///< Guessed, across a gap in the trail.

    /// How far each part of a Correction moves the direction along `axis`.
    [[nodiscard]] Correction slopes(glm::dvec3 axis) const;
};

struct Station {
    Camera camera;
    double delay_s = 0, zoom = 1;   ///< So far.
    double drift = 0, epoch_s = 0;  ///< The delay holds at the epoch, and grows by the drift in a second.
    double readout_s = 0;

    // How well it was known at first.
    bool lacks_lens = false;  ///< It began with a stand-in, or with a guess.
    bool lacks_position = false, lacks_aim = false;
    std::optional<double> position_error_m, aim_error, zoom_error;
    std::optional<double> hinted_delay_s;  ///< From its file's sound or tags, which may be wrong.

    [[nodiscard]] bool is_placed() const { return !lacks_position && !lacks_aim; }
    [[nodiscard]] double focal_px() const { return camera.lens.focal.x; }
    /// From the middle of its picture to a corner.
    [[nodiscard]] double corner_px() const;
    /// The scene time at which a spot was exposed.
    [[nodiscard]] double time_of(const TrailPoint& spot) const {
        return spot.time_s + delay_s + drift * (spot.time_s - epoch_s) +
               readout_s * rolled_share(spot.pixel, camera.lens.size);
    }
    /// The time in its film of a frame that was taken at that scene time.
    [[nodiscard]] double film_time_of(double time_s) const {
        return epoch_s + (time_s - delay_s - epoch_s) / (1 + drift);
    }

    void apply(const Adjustment& change);
    void correct(const Correction& correction);
    [[nodiscard]] Adjustment change_from(const Station& before) const;
    /// Nothing where the lens has no direction for the pixel.
    [[nodiscard]] std::optional<Bearing> bearing(const TrailPoint& spot) const;
    /// The turn from `before` to this, as a rotation vector in the world.
    [[nodiscard]] glm::dvec3 turn_from(const Station& before) const;
};

using Rig = std::vector<Station>;

/// One camera's trails, at the scene times that its present time offset gives.
struct Film {
    std::vector<Trail> trails;
    double period_s = 0;
    double start_s = 0, end_s = 0;  ///< Of its frames.
    bool is_steered = false;        ///< Its times follow this computer's clock, so they cannot drift.
};

/// A trail as seen from a station.
class Course {
public:
    Course(const Station& station, const Trail& trail, double period_s);

    [[nodiscard]] double start_s() const { return bearings_.empty() ? INFINITY : bearings_.front().time_s; }
    [[nodiscard]] double end_s() const { return bearings_.empty() ? -INFINITY : bearings_.back().time_s; }
    /// `time_s` must be within those, which must differ.
    [[nodiscard]] Bearing at(double time_s) const;

private:
    std::vector<Bearing> bearings_;
    double period_s_;
};

/// By camera, then by trail.
using Courses = std::vector<std::vector<Course>>;
Courses courses_of(const Rig& rig, std::span<const Film> films);

/// The spots of a trail that a station exposed between two scene times.
std::span<const TrailPoint> spots_between(const Station& station, const Trail& trail, double from_s, double to_s);

/// 0 for none.
double quantile_of(std::vector<double> values, double share);
double median_of(std::vector<double> values);

}  // namespace vs::refine
