#include "bench/cases/cases.hpp"

#include "bench/baseline/textbook.hpp"
#include "bench/cases/ranging.hpp"
#include "bench/cases/verify.hpp"
#include "bench/timing.hpp"
#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "core/stages/filter.hpp"
#include "core/stages/peaks.hpp"

namespace vs::bench {
namespace {

constexpr double blur_sigma = 1.5;

/// A Processor that is given the footage's two moments in turn, so that every step has the same motion to find.
class Replay {
public:
    Replay(Backend& backend, const Footage& footage, ProjectionMode mode,
           const std::optional<MotionSettings>& motion = {})
        : frames_{place_frames(backend, footage, 0), place_frames(backend, footage, 1)},
          processor_(backend, footage.cameras.size(), amended(footage.settings(), mode, motion)) {
        for (std::size_t camera = 0; camera < footage.cameras.size(); ++camera) {
            processor_.rig().place(camera, footage.cameras[camera]);
        }
        processor_.load(frames_[0]);
    }
    void find_motion() {
        moment_ = 1 - moment_;
        processor_.load(frames_[moment_]);
        processor_.find_motion(Pass::commit);
    }
    void project() {
        find_motion();
        processor_.project();
    }
    Processor& processor() { return processor_; }

private:
    static Settings amended(Settings settings, ProjectionMode mode, const std::optional<MotionSettings>& motion) {
        settings.motion = motion.value_or(settings.motion);
        settings.projection.mode = mode;
        return settings;
    }

    std::array<std::vector<FramePtr>, 2> frames_;
    std::size_t moment_ = 0;
    Processor processor_;
};

double time_motion(Backend& backend, Replay& replay) {
    return median_ms([&] {
        replay.find_motion();
        return backend.elapsed_ms(Stage::motion, Stage::motion);
    });
}

Timed<Dense> time_projection(Backend& backend, const Footage& footage, ProjectionMode mode) {
    Replay replay(backend, footage, mode);
    const double ms = median_ms([&] {
        replay.project();
        return backend.elapsed_ms(Stage::motion, Stage::project);
    });
    return {read_volume(backend, replay.processor().volume()), ms};
}

template <class Work>
double time_stage(Backend& backend, Stage stage, const Work& work) {
    return median_ms([&] {
        {
            const StageScope scope(backend, stage);
            work();
        }
        return backend.elapsed_ms(stage, stage);
    });
}

}  // namespace

const Footage& Cases::footage(Activity activity) {
    if (activity_ != activity) {
        baseline_rays_.reset();
        footage_ = make_footage(activity, scale_);
        activity_ = activity;
    }
    return footage_;
}

const Timed<Dense>& Cases::baseline_rays(Activity activity) {
    const Footage& input = footage(activity);
    if (!baseline_rays_) baseline_rays_ = baseline_.rays(input);
    return *baseline_rays_;
}

Result Cases::motion(Activity activity) {
    Replay replay(backend_, footage(activity), ProjectionMode::consensus);
    const double ms = time_motion(backend_, replay);
    replay.processor().project();
    verify_motion(backend_, replay.processor(), footage(activity));
    return {.ms = ms, .baseline_ms = baseline_.motion_ms(footage(activity))};
}

Result Cases::background(Activity activity) {
    Replay replay(backend_, footage(activity), ProjectionMode::consensus, MotionSettings{});
    // Checked before it is timed, as the model soon takes two alternating frames for noise.
    replay.processor().find_motion(Pass::commit);
    replay.project();
    verify_background(backend_, replay.processor(), footage(activity));
    return {.ms = time_motion(backend_, replay), .baseline_ms = baseline_.motion_ms(footage(activity))};
}

Result Cases::consensus(Activity activity) {
    const Timed<Dense> found = time_projection(backend_, footage(activity), ProjectionMode::consensus);
    verify_consensus(found.value, footage(activity));
    return {.ms = found.ms, .baseline_ms = baseline_rays(activity).ms};
}

Result Cases::rays(Activity activity) {
    const Timed<Dense> found = time_projection(backend_, footage(activity), ProjectionMode::rays);
    const Timed<Dense>& expected = baseline_rays(activity);
    verify_close(found.value.values, expected.value.values, 1e-3);
    return {.ms = found.ms, .baseline_ms = expected.ms};
}

Result Cases::peaks(Activity activity) {
    Replay replay(backend_, footage(activity), ProjectionMode::consensus);
    replay.project();
    const Volume& volume = replay.processor().volume();
    const Dense dense = read_volume(backend_, volume);
    const Timed<std::size_t> expected = baseline_.count_peaks(dense);

    const double ms = time_stage(backend_, Stage::detect, [&] { backend_.peaks().start(volume, 0, expected.value); });
    const auto [found, count] = backend_.peaks().finish();
    if (count != expected.value || found.size() != count)
        throw Error("there are {} maxima, and {} are given, not {}", count, found.size(), expected.value);
    for (const Peak& peak : found) {
        const glm::ivec3 voxel = peak.at;
        if (!within(dense.size, voxel) || dense.at(voxel) != peak.value ||
            !textbook_is_peak(dense.values.data(), dense.size, voxel)) {
            throw Error("there is no maximum of {} at ({}, {}, {})", peak.value, peak.at.x, peak.at.y, peak.at.z);
        }
    }
    return {.ms = ms, .baseline_ms = expected.ms};
}

Result Cases::blur() {
    const Dense input = make_dense_volume(scale_.grid);
    const PlacedVolume from(backend_, input);
    const VolumeStore to(backend_, input.size);
    const VolumeStore scratch(backend_, input.size);
    const double ms = time_stage(backend_, Stage::filter, [&] {
        backend_.filter().blur(from.volume(), BlurPass(blur_sigma, 0), to.volume());
        backend_.filter().blur(to.volume(), BlurPass(blur_sigma, 1), scratch.volume());
        backend_.filter().blur(scratch.volume(), BlurPass(blur_sigma, 2), to.volume());
    });
    const Timed<Dense> expected = baseline_.blur(input, blur_sigma);
    verify_close(read_volume(backend_, to.volume()).values, expected.value.values, 1e-5);
    return {.ms = ms, .baseline_ms = expected.ms};
}

Result Cases::histogram() {
    const Dense input = make_dense_volume(scale_.grid);
    const PlacedVolume placed(backend_, input);
    Histogram found;
    const double ms =
        time_stage(backend_, Stage::detect, [&] { found = backend_.filter().histogram(placed.volume()); });
    const Timed<Histogram> expected = baseline_.histogram(input);
    if (found.counts != expected.value.counts) throw Error("the histogram differs from the baseline's");
    return {.ms = ms, .baseline_ms = expected.ms};
}

std::span<const Case> all_cases() {
    static constexpr std::array all{
        Case{"frame", false, [](Cases& cases) { return cases.frame(true); }},
        Case{"frame-latency", false, [](Cases& cases) { return cases.frame(false); }},
        Case{"motion", false, [](Cases& cases) { return cases.motion(Activity::sky); }},
        Case{"background", false, [](Cases& cases) { return cases.background(Activity::sky); }},
        Case{"sky", false, [](Cases& cases) { return cases.consensus(Activity::sky); }},
        Case{"peaks", false, [](Cases& cases) { return cases.peaks(Activity::sky); }},
        Case{"march-4k", true, [](Cases& cases) { return cases.march(); }},
        Case{"upload", false, [](Cases& cases) { return cases.upload(true); }},
        Case{"upload-paged", false, [](Cases& cases) { return cases.upload(false); }},
        Case{"decode", false, [](Cases& cases) { return cases.decode(); }},
        Case{"flock", true, [](Cases& cases) { return cases.frame(true, Activity::flock); }},
        Case{"snow", true, [](Cases& cases) { return cases.frame(true, Activity::snow); }},
        Case{"faint", true, [](Cases& cases) { return cases.frame(true, Activity::faint); }},
        Case{"flock-spots", false, [](Cases& cases) { return cases.tracking(Activity::flock); }},
        Case{"snow-spots", false, [](Cases& cases) { return cases.tracking(Activity::snow); }},
        Case{"centre", true, [](Cases& cases) { return cases.centre(); }},
        Case{"busy", false, [](Cases& cases) { return cases.consensus(Activity::busy); }},
        Case{"rays-busy", false, [](Cases& cases) { return cases.rays(Activity::busy); }},
        Case{"rays-lens", true, [](Cases& cases) { return cases.rays(Activity::lens); }},
        Case{"full", true, [](Cases& cases) { return cases.consensus(Activity::full); }},
        Case{"rays-full", true, [](Cases& cases) { return cases.rays(Activity::full); }},
        Case{"blur", true, [](Cases& cases) { return cases.blur(); }},
        Case{"histogram", false, [](Cases& cases) { return cases.histogram(); }},
        Case{"depth", false, [](Cases& cases) { return measure_depth(cases.backend(), cases.scale()); }},
        Case{"fusion", false, [](Cases& cases) { return measure_fusion(cases.backend(), cases.scale()); }},
        Case{"terrain", false, [](Cases& cases) { return measure_terrain(cases.backend(), cases.scale()); }},
        Case{"points", true, [](Cases& cases) { return measure_points(cases.backend(), cases.scale()); }},
        Case{"wall", true, [](Cases& cases) { return cases.wall(); }},
    };
    return all;
}

}  // namespace vs::bench
