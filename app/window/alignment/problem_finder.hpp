// Why little or nothing lights up.
#pragma once

#include "calibrate/plan/diagnosis.hpp"
#include "core/results/moment.hpp"

namespace vs {

/// Above this share of changed pixels, a camera mostly shows noise or a change of light.
inline constexpr double noisy_share = 0.05;

struct Problem {
    bool is_fault = false;  ///< Nothing can be found until it is mended.
    std::optional<std::size_t> camera;
    std::string text;
};

/// As sentences.
std::vector<Problem> problems_in(const Scene& scene, std::span<const Finding> findings);

/// Joins what a scene's geometry shows with what only playing it does.
class ProblemFinder {
public:
    /// With each moment. While `hurried`, the geometry is not looked at again.
    std::vector<Problem> examine(const Moment& now, std::uint64_t opening, bool hurried);

private:
    /// Since the tracks were last dropped.
    struct Watch {
        std::uint64_t opening = 0, epoch = 0;
        double last_s = 0, seen_s = 0;
        std::array<double, max_cameras> present_s{}, moving_s{}, noisy_s{};
    };

    void watch(const Moment& now, std::uint64_t opening);
    void add_watched(const Moment& now, std::vector<Problem>& problems) const;

    std::shared_ptr<const Scene> examined_;
    std::vector<Problem> of_geometry_;
    Watch watch_;
};

}  // namespace vs
