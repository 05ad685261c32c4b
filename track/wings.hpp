// What the pictures tell of an animal: how wide it is, and how fast it beats its wings.
#pragma once

#include <array>
#include <vector>

#include "core/results/observation.hpp"
#include "track/track.hpp"

namespace vs {

/// The width of the thing that makes a spot, without the blur that even a point has.
double width_px_of(const Observation& spot);
/// The length of its shape in a direction of the picture, likewise.
float span_px_of(const Observation& spot, glm::dvec2 direction);

/// Gathers a track's looks, in flat memory.
class Wings {
public:
    /// Times that do not rise are ignored.
    void add(double time_s, const Look& look);
    /// Takes the looks of a stretch that is not yet complete into the estimates, as at the end of a track.
    void conclude();

    /// Each is 0 where the pictures cannot tell.
    [[nodiscard]] float span_m() const { return span_m_; }
    [[nodiscard]] float wingbeat_hz() const { return wingbeat_hz_; }

private:
    static constexpr std::size_t sizes = 192, rates = 112;
    using Spectrum = std::array<float, rates>;

    struct Sample {
        double time_s;
        float height_m, log_shade;
    };

    void add_spectra();
    void estimate_span();
    void estimate_wingbeat();

    std::vector<Sample> stretch_;
    double last_s_ = -INFINITY;
    float log_shade_ = 0;
    std::array<float, sizes> spans_{};  ///< A histogram of their logarithms.
    float resolved_ = 0, looks_ = 0;
    Spectrum bobbing_{}, pulsing_{};  ///< Squared amplitudes, summed with the stretches' lengths as weights.
    float heard_s_ = 0, highest_hz_ = INFINITY;
    float span_m_ = 0, wingbeat_hz_ = 0;
};

}  // namespace vs
