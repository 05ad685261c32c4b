#include "io/video/sound.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <span>

extern "C" {
#include <libavutil/tx.h>
#include <libswresample/swresample.h>
}

#include "core/base/error.hpp"
#include "core/base/hd.hpp"
#include "io/video/timing.hpp"

namespace vs {
namespace {

constexpr int sample_rate = 8000;
constexpr auto hop = static_cast<std::size_t>(sample_rate * SoundPrint::step_s);
constexpr auto most_steps = static_cast<std::size_t>(SoundPrint::longest_s / SoundPrint::step_s);
/// The bands reach from 250 Hz, below which wind drowns all else, to 3250 Hz.
constexpr std::size_t window = 256, first_bin = 8, bins_a_band = 3, band_count = 32;
/// Every recording swells at its start and dies at its end, so these steps would always agree.
constexpr std::size_t edge_steps = 10;
/// No one bang counts for more, in standard deviations.
constexpr float loudest = 6;
constexpr double least_shared_s = 2;
/// Echoes, and sounds from other places, agree this near to the best offset.
constexpr double echo_s = 1;
/// Unrelated noise gives about 1.1.
constexpr double least_margin = 2;

using Spectrum = std::vector<std::complex<float>>;

class Fourier {
public:
    explicit Fourier(std::size_t size, bool is_inverse = false) : out_(size) {
        const float scale = 1;
        AVTXContext* context = nullptr;
        if (av_tx_init(&context, &transform_, AV_TX_FLOAT_FFT, is_inverse ? 1 : 0, static_cast<int>(size), &scale,
                       AV_TX_UNALIGNED) < 0)
            throw std::bad_alloc();
        context_.reset(context);
    }

    /// Holds until the next call.
    const Spectrum& of(Spectrum values) {
        values.resize(out_.size());
        transform_(context_.get(), out_.data(), values.data(), sizeof(values[0]));
        return out_;
    }

private:
    struct Free {
        void operator()(AVTXContext* context) const { av_tx_uninit(&context); }
    };

    std::unique_ptr<AVTXContext, Free> context_;
    av_tx_fn transform_ = nullptr;
    Spectrum out_;
};

/// From decoded sound to the logarithm of each band's power.
class Ear {
public:
    Ear() {
        if (!resampler_ || !mono_) throw std::bad_alloc();
        for (std::size_t at = 0; at < window; ++at)
            taper_.push_back(static_cast<float>(square(std::sin(std::numbers::pi * static_cast<double>(at) / window))));
    }

    /// False if it takes no more: it is full, or the sound has changed its format.
    bool take(AVFrame& frame) {
        if (frame.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
            av_channel_layout_default(&frame.ch_layout, frame.ch_layout.nb_channels);
        av_frame_unref(mono_.get());
        av_channel_layout_default(&mono_->ch_layout, 1);
        mono_->format = AV_SAMPLE_FMT_FLT;
        mono_->sample_rate = sample_rate;
        if (frame.sample_rate < sample_rate / 2 || swr_convert_frame(resampler_.get(), mono_.get(), &frame) < 0)
            return false;
        const auto* samples = reinterpret_cast<const float*>(mono_->data[0]);
        pending_.insert(pending_.end(), samples, samples + mono_->nb_samples);
        std::size_t done = 0;
        for (; done + window <= pending_.size() && levels_[0].size() < most_steps; done += hop) add_step(done);
        pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(done));
        return levels_[0].size() < most_steps;
    }

    [[nodiscard]] const std::vector<std::vector<float>>& levels() const { return levels_; }

private:
    struct Free {
        void operator()(SwrContext* resampler) const { swr_free(&resampler); }
    };

    void add_step(std::size_t first) {
        constexpr float silence = 1e-7F;
        Spectrum tapered(window);
        for (std::size_t at = 0; at < window; ++at) tapered[at] = taper_[at] * pending_[first + at];
        const Spectrum& spectrum = fourier_.of(std::move(tapered));
        for (std::size_t band = 0; band < band_count; ++band) {
            float power = silence;
            for (const auto& bin : std::span(spectrum).subspan(first_bin + band * bins_a_band, bins_a_band))
                power += square(bin.real()) + square(bin.imag());
            levels_[band].push_back(std::log(std::isfinite(power) ? power : silence));
        }
    }

    std::unique_ptr<SwrContext, Free> resampler_{swr_alloc()};
    Owned<AVFrame> mono_{av_frame_alloc()};
    Fourier fourier_{window};
    std::vector<float> taper_, pending_;
    std::vector<std::vector<float>> levels_{band_count};
};

/// How far each level lies above those just before it, in standard deviations.
std::vector<float> changes_of(std::span<const float> levels) {
    std::vector<float> changes;
    double squares = 0;
    for (std::size_t at = edge_steps; at + edge_steps < levels.size(); ++at)
        squares += square(changes.emplace_back(levels[at] - (levels[at - 2] + levels[at - 3] + levels[at - 4]) / 3));
    // The floor keeps the rounding of a steady tone from being blown up.
    const auto sigma = static_cast<float>(std::max(std::sqrt(squares / static_cast<double>(levels.size())), 0.1));
    for (float& change : changes) change = std::clamp(change / sigma, -loudest, loudest);
    return changes;
}

}  // namespace

SoundPrint hear(const Path& video, const std::function<void()>& tick) {
    Decoder decoder(video, 1, false);
    const AVStream& pictures = decoder.stream();
    if (slowdown_of(decoder) != 1 || !decoder.turn_to_sound()) return {};
    const auto seconds = [](std::int64_t ticks, const AVStream& stream) {
        return ticks != AV_NOPTS_VALUE ? static_cast<double>(ticks) * av_q2d(stream.time_base) : 0;
    };
    Ear ear;
    const Owned<AVFrame> frame(av_frame_alloc());
    std::optional<double> first_s;
    while (decoder.decode(*frame) && ear.take(*frame)) {
        if (!first_s) first_s = seconds(frame->best_effort_timestamp, decoder.stream());
        if (tick) tick();
    }
    if (static_cast<double>(ear.levels()[0].size()) * SoundPrint::step_s < least_shared_s) return {};
    SoundPrint print{first_s.value_or(0) - seconds(pictures.start_time, pictures) + edge_steps * SoundPrint::step_s};
    for (const std::vector<float>& levels : ear.levels()) print.bands.push_back(changes_of(levels));
    return print;
}

std::optional<SoundMatch> match_sounds(const SoundPrint& first, const SoundPrint& second) {
    if (first.bands.empty() || second.bands.empty()) return std::nullopt;
    const std::ptrdiff_t first_steps = std::ssize(first.bands[0]);
    const std::ptrdiff_t second_steps = std::ssize(second.bands[0]);
    const std::size_t size = std::bit_ceil(static_cast<std::size_t>(first_steps + second_steps));
    Fourier forward(size);
    Spectrum products(size);
    for (std::size_t band = 0; band < band_count; ++band) {
        const Spectrum own = forward.of({first.bands[band].begin(), first.bands[band].end()});
        const Spectrum& other = forward.of({second.bands[band].begin(), second.bands[band].end()});
        for (std::size_t bin = 0; bin < size; ++bin) products[bin] += own[bin] * std::conj(other[bin]);
    }
    const Spectrum sums = Fourier(size, true).of(std::move(products));

    // Chance grows with the root of what is shared. A short overlap gains only a little, or one bang would carry it.
    std::vector<double> scores;
    for (std::ptrdiff_t lag = -second_steps; lag <= first_steps; ++lag) {
        const std::ptrdiff_t shared = std::min(first_steps, lag + second_steps) - std::max<std::ptrdiff_t>(lag, 0);
        const auto counted = static_cast<double>(std::max(shared, std::min(first_steps, second_steps) / 2));
        const bool is_enough = static_cast<double>(shared) * SoundPrint::step_s >= least_shared_s;
        scores.push_back(is_enough ? sums[static_cast<std::size_t>(lag) % size].real() / std::sqrt(counted) : 0);
    }
    const auto best = std::ranges::max_element(scores);
    double rival = 0;
    for (auto other = scores.begin(); other != scores.end(); ++other) {
        if (static_cast<double>(std::abs(other - best)) * SoundPrint::step_s > echo_s) rival = std::max(rival, *other);
    }
    if (!(rival > 0 && *best >= least_margin * rival)) return std::nullopt;
    const auto lag = static_cast<double>(best - scores.begin() - second_steps);
    return SoundMatch{lag * SoundPrint::step_s + first.start_s - second.start_s, *best / rival};
}

}  // namespace vs
