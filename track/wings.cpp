#include "track/wings.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "track/polynomials.hpp"

namespace vs {
namespace {

constexpr float pi = std::numbers::pi_v<float>;
/// The histogram of spans, and the rates that are tried, rise by these factors.
constexpr float least_span_m = 0.005F, span_step = 1.055F;
constexpr float least_rate_hz = 1.2F, rate_step = 1.035F;
/// A narrower thing looks like a point.
constexpr float fewest_pixels = 3.5F;
/// Wings are level for about this share of a beat, and only then show their whole span.
constexpr float level_share = 0.15F;
constexpr double stretch_s = 2, shortest_stretch_s = 0.7;
constexpr std::size_t longest_stretch = 512, fewest_samples = 12;

float rate_hz(float bin) {
    return least_rate_hz * std::pow(rate_step, bin);
}

float bin_of(float hz) {
    return std::log(hz / least_rate_hz) / std::log(rate_step);
}

/// Takes out of `values` the slow part that the flight itself gives them, and tapers their ends.
void keep_ripple(std::vector<float>& values) {
    constexpr int degree = 4;
    const Polynomials basis(values.size(), degree);
    for (int order = 0; order <= degree; ++order) basis.remove(order, values);
    const auto count = static_cast<float>(values.size());
    for (std::size_t index = 0; index < values.size(); ++index)
        values[index] *= 4 * square(std::sin(pi * (static_cast<float>(index) + 0.5F) / count)) / count;
}

}  // namespace

double width_px_of(const Observation& spot) {
    constexpr double point_radius2 = 3;
    return 3 * std::sqrt(std::max(square(spot.radius_px) - point_radius2, 0.0));
}

float span_px_of(const Observation& spot, glm::dvec2 direction) {
    // The blur is no wider than the shape's narrowest way. An ellipse is four sigmas long, and wings nearly are one.
    constexpr double widest_blur2 = 4;
    const glm::dvec3 shape = spot.shape;
    const double narrowest = 0.5 * (shape.x + shape.z - std::hypot(shape.x - shape.z, 2 * shape.y));
    const double along =
        shape.x * square(direction.x) + 2 * shape.y * direction.x * direction.y + shape.z * square(direction.y);
    return static_cast<float>(4 * std::sqrt(std::max(along - std::min(narrowest, widest_blur2), 1e-3)));
}

void Wings::add(double time_s, const Look& look) {
    if (time_s <= last_s_) return;
    last_s_ = time_s;
    if (look.span_m > 0) {
        const float bin = std::log(look.span_m / least_span_m) / std::log(span_step);
        ++spans_[static_cast<std::size_t>(clamped(bin, 0.0F, sizes - 1.0F))];
        ++looks_;
        resolved_ += look.span_px >= fewest_pixels ? 1 : 0;
    }
    log_shade_ += look.pulse;
    if (!look.has_height) return;
    constexpr double longest_pause_s = 0.2;
    if (!stretch_.empty() && (time_s - stretch_.back().time_s > longest_pause_s ||
                              time_s - stretch_.front().time_s > stretch_s || stretch_.size() == longest_stretch))
        conclude();
    stretch_.reserve(longest_stretch / 4);
    stretch_.push_back({time_s, look.height_m, log_shade_});
}

void Wings::conclude() {
    if (stretch_.size() >= fewest_samples &&
        (stretch_.back().time_s - stretch_.front().time_s >= shortest_stretch_s || stretch_.size() == longest_stretch))
        add_spectra();
    stretch_.clear();
    log_shade_ = 0;
    estimate_span();
    estimate_wingbeat();
}

void Wings::add_spectra() {
    const double length_s = stretch_.back().time_s - stretch_.front().time_s;
    const double period_s = length_s / static_cast<double>(stretch_.size() - 1);
    static const Spectrum turns = [] {
        Spectrum all{};
        for (std::size_t bin = 0; bin < rates; ++bin) all[bin] = 2 * pi * rate_hz(static_cast<float>(bin));
        return all;
    }();
    Spectrum factors{};
    for (std::size_t bin = 0; bin < rates; ++bin)
        factors[bin] = 2 * std::cos(turns[bin] * static_cast<float>(period_s));
    thread_local std::vector<float> values;
    for (const auto& [member, spectrum] : {std::pair(&Sample::height_m, &bobbing_), {&Sample::log_shade, &pulsing_}}) {
        values.clear();
        for (std::size_t next = 1; values.size() < stretch_.size();) {
            const double time_s = stretch_.front().time_s + period_s * static_cast<double>(values.size());
            while (next + 1 < stretch_.size() && stretch_[next].time_s < time_s) ++next;
            const Sample& before = stretch_[next - 1];
            const double share = (time_s - before.time_s) / (stretch_[next].time_s - before.time_s);
            values.push_back(std::lerp(before.*member, stretch_[next].*member, static_cast<float>(share)));
        }
        keep_ripple(values);
        // Goertzel's recurrence, for all rates at once.
        Spectrum last{};
        Spectrum earlier{};
        for (const float value : values) {
            for (std::size_t bin = 0; bin < rates; ++bin)
                earlier[bin] = std::exchange(last[bin], value + factors[bin] * last[bin] - earlier[bin]);
        }
        for (std::size_t bin = 0; bin < rates; ++bin) {
            (*spectrum)[bin] += static_cast<float>(length_s) *
                                (square(last[bin]) + square(earlier[bin]) - factors[bin] * last[bin] * earlier[bin]);
        }
    }
    heard_s_ += static_cast<float>(length_s);
    highest_hz_ = std::min(highest_hz_, static_cast<float>(0.45 / period_s));
}

void Wings::estimate_span() {
    span_m_ = 0;
    if (looks_ < fewest_samples / 2.0F || resolved_ < 2 * level_share * looks_) return;
    float wanted = level_share * looks_;
    std::size_t bin = sizes - 1;
    for (; spans_[bin] < wanted; --bin) wanted -= spans_[bin];
    span_m_ = least_span_m * std::pow(span_step, static_cast<float>(bin + 1) - wanted / spans_[bin]);
}

/// The middle of a beating animal rises and falls once a beat. Its shade changes once or twice, by where it is seen
/// from, and not at all if only the camera sways.
void Wings::estimate_wingbeat() {
    constexpr float least_pulse = 0.08F, least_bob = 0.02F, standing_out = 10;
    wingbeat_hz_ = 0;
    if (heard_s_ == 0) return;
    const auto count = static_cast<std::ptrdiff_t>(clamped(bin_of(highest_hz_), 0.0F, static_cast<float>(rates)));
    if (count < static_cast<std::ptrdiff_t>(fewest_samples)) return;
    const auto amplitude = [&](const Spectrum& spectrum, float bin) {
        const auto at = std::lround(bin);
        return at >= 0 && at < count ? std::sqrt(spectrum[static_cast<std::size_t>(at)] / heard_s_) : 0;
    };
    // A rate that stands out from the noise, which is taken from the faster half of the rates; or a negative one.
    const auto peak_of = [&](const Spectrum& spectrum, float least) {
        Spectrum sorted = spectrum;
        const auto usual = sorted.begin() + 2 * count / 3;
        std::nth_element(sorted.begin() + count / 2, usual, sorted.begin() + count);
        const auto top = std::max_element(spectrum.begin(), spectrum.begin() + count);
        const auto bin = static_cast<float>(top - spectrum.begin());
        if (top == spectrum.begin() || top + 1 == spectrum.begin() + count || *top <= standing_out * *usual ||
            amplitude(spectrum, bin) < least)
            return -1.0F;
        return bin + 0.5F * (top[1] - top[-1]) / (2 * *top - top[1] - top[-1]);
    };
    const float octave = bin_of(2 * least_rate_hz);
    float bin = span_m_ > 0 ? peak_of(bobbing_, least_bob * span_m_) : -1;
    if (bin < 0 || std::max(amplitude(pulsing_, bin), amplitude(pulsing_, bin + octave)) < least_pulse / 2) {
        bin = peak_of(pulsing_, 2 * least_pulse);
        if (bin < 0) return;
        if (amplitude(pulsing_, bin - octave) > 0.5F * amplitude(pulsing_, bin)) bin -= octave;
    }
    constexpr float fewest_beats = 3;
    if (rate_hz(bin) * heard_s_ >= fewest_beats) wingbeat_hz_ = rate_hz(bin);
}

}  // namespace vs
