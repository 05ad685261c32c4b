#include "engine/keeping/stretch.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/base/error.hpp"
#include "cpu/parallel.hpp"
#include "engine/health/dropped.hpp"
#include "engine/health/findings.hpp"
#include "engine/keeping/keeper.hpp"
#include "engine/keeping/store_choice.hpp"
#include "engine/known_rows.hpp"
#include "engine/refine/vetting.hpp"
#include "engine/seek.hpp"

namespace vs {
namespace {

/// A camera that has moved since the recording began is found again by each stretch. If that ends later than the first
/// of these before the stretch, and not later than the second into it, the stretch is begun again from further back.
constexpr double settling_s = 3, latest_mending_s = 30;

bool has_mended_start(const Moment& moment, std::uint64_t& last_serial) {
    if (!moment.rig_changes || moment.rig_changes->empty()) return false;
    const std::uint64_t known = std::exchange(last_serial, moment.rig_changes->back().serial);
    return std::ranges::any_of(*moment.rig_changes, [&](const RigChange& change) {
        return change.serial > known && change.kind == RigChange::Kind::start;
    });
}

/// A stretch mends aims and near clocks. With anything else wrong, the cameras that happen to match would give tracks
/// that are sure of a wrong place.
void refuse_beyond_mending(const Scene& scene, const std::optional<Refinement>& corrected) {
    for (std::size_t index = 0; corrected && index < corrected->cameras.size(); ++index) {
        const CameraChange& change = corrected->cameras[index];
        if (change.moved_m < 1e-3 && std::abs(change.zoom - 1) < 1e-3 && std::abs(change.delayed_s) < 1) continue;
        throw Error("{}: its position, lens or clock is not as the scene says; `voxelscope refine` corrects that",
                    scene.place(scene.cameras[index]));
    }
}

/// Without `earlier_s`, it may give up and return how much earlier to begin.
std::optional<double> run(const Scene& scene, const std::string& signature, Stretch stretch, const Path& file,
                          const StretchOptions& options, std::optional<double> earlier_s) {
    const BackendChoice choice = choose_backend(options.backend);
    Engine engine(scene, *choice.backend,
                  {.warn = options.warn, .needs_volume = false, .mends_start = true, .is_vetted = true});
    if (signature_of(engine) != signature)
        throw Error("{}: a worker finds other footage or masks under its paths", scene.title());
    Aligner& aligner = engine.aligner();
    const bool is_first = stretch.from_s <= aligner.start_s();
    const double last_s = std::min(stretch.to_s + longest_row_wait_s, aligner.end_s());
    jump_ahead_of(engine, stretch.from_s - earlier_s.value_or(0));
    const double first_s = aligner.next_time().value_or(last_s);

    Keeper keeper(open_named_store(file, footage_of(engine)), options.warn);
    keeper.start_anew(engine, true, stretch.from_s - longest_row_wait_s);
    Warner warner(options.warn);
    std::uint64_t last_change = 0;
    double share = 0;
    const auto goes_on = [&](double, const std::string&) {
        options.meanwhile(share);
        return true;
    };
    Vetting vetting(options.backend, goes_on, std::nullopt);
    while (const MomentPtr moment = engine.step()) {
        if (is_first) refuse_beyond_mending(scene, vetting.review(engine));
        const double late_s = moment->time_s - stretch.from_s;
        if (has_mended_start(*moment, last_change) && !is_first && !earlier_s && late_s > -settling_s &&
            late_s < latest_mending_s)
            return late_s + longest_row_wait_s;
        // The stretch before has told of what moved then.
        if (late_s < 0 && !is_first) warner.skip_changes(last_change);
        if (late_s >= 0 && moment->time_s < stretch.to_s) warner.tell(*moment);
        if (rows_known_until_s(*moment) >= stretch.to_s) break;
        share = std::clamp((moment->time_s - first_s) / std::max(last_s - first_s, 1e-9), 0.0, 1.0);
        options.meanwhile(share);
    }
    keeper.finish(engine);
    for (const std::string& line : describe(engine.moment()->dropped, *scene.settings))
        options.warn(fmt::format("{}: from {:.1f} to {:.1f} s, {}", scene.title(), first_s, aligner.time_s(), line));
    return std::nullopt;
}

}  // namespace

void analyse_stretch(const Scene& scene, const std::string& signature, Stretch stretch, const Path& file,
                     const StretchOptions& options) {
    cpu::with_threads(options.threads, [&] {
        if (const std::optional<double> earlier_s = run(scene, signature, stretch, file, options, std::nullopt))
            run(scene, signature, stretch, file, options, earlier_s);
    });
}

}  // namespace vs
