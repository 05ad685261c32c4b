#include "engine/refine/vetting.hpp"

#include <algorithm>

#include "calibrate/health/misalignment.hpp"
#include "engine/health/examiner.hpp"

namespace vs {
namespace {

using Kind = Finding::Kind;

/// The footage that a fit gets, before the present and in all. A false suspicion must not cost much.
constexpr double before_s = 60, longest_s = 180;

bool is_mix_up(const Finding& finding) {
    return finding.kind == Kind::mirrored || finding.kind == Kind::turned || finding.kind == Kind::swapped;
}

}  // namespace

/// First from the footage so far, as a camera may be knocked later. A camera that has seen nothing fly is left as it
/// is.
Refinement Vetting::refine_from(Engine& engine) const {
    const Aligner& aligner = engine.aligner();
    const double from_s = std::max(from_s_.value_or(aligner.start_s()), aligner.time_s() - before_s);
    try {
        Scene sighted = engine.scene();
        for (std::size_t camera = 0; camera < sighted.cameras.size(); ++camera) {
            if (!engine.examiner().sighted()[camera]) sighted.cameras[camera].source.clear();
        }
        Refinement found =
            refine_scene(sighted, {.from_s = from_s, .duration_s = aligner.time_s() - from_s, .scope = FitScope::near},
                         backend_, progress_);
        for (std::size_t camera = 0; camera < sighted.cameras.size(); ++camera)
            found.scene.cameras[camera].source = engine.scene().cameras[camera].source;
        return found;
    } catch (const Undetermined&) {
        return refine_scene(engine.scene(), {.from_s = from_s, .duration_s = longest_s}, backend_, progress_);
    }
}

std::optional<Refinement> Vetting::review(Engine& engine) {
    Examiner& examiner = engine.examiner();
    const bool may_refine = !has_refined_ && engine.can_seek() && engine.scene().rig.is_followed;
    if (examiner.findings() == reviewed_ && !(may_refine && examiner.suspects_strangers())) return std::nullopt;
    reviewed_ = examiner.findings();

    const Scene& scene = engine.scene();
    std::vector<Finding> charges;
    CameraSet agreeing = examiner.agreeing();
    for (const Finding& finding : *reviewed_) {
        if (finding.camera && is_mix_up(finding)) agreeing.reset(*finding.camera);
        if (finding.camera ? examiner.was_right(*finding.camera) && !is_mix_up(finding) : agreeing.count() >= 2)
            continue;
        if (is_mix_up(finding) || finding.kind == Kind::misaligned || finding.kind == Kind::unmatched)
            charges.push_back(finding);
    }
    const auto refuse = [&](const std::string& cause) {
        if (agreeing.count() < 2)
            throw Error("{}. The cameras disagree, so there are no tracks; `voxelscope refine` corrects a rig", cause);
    };
    // A fit would take a picture that is turned for a roll, and sources that are swapped for two moves.
    if (const auto mix_up = std::ranges::find_if(charges, is_mix_up); mix_up != charges.end()) {
        refuse(describe(scene, *mix_up));
        has_refined_ = true;
        return std::nullopt;
    }
    if (may_refine && (!charges.empty() || examiner.suspects_strangers())) {
        has_refined_ = true;
        try {
            Refinement found = refine_from(engine);
            const auto was_off = [](const CameraChange& change) { return change.before_px > tolerated_px; };
            return found.changed && std::ranges::any_of(found.cameras, was_off) ? std::optional(std::move(found))
                                                                                : std::nullopt;
        } catch (const Discord& discord) {
            refuse(discord.what());
        } catch (const Undetermined&) {
            // What the cameras see may be nothing but insects.
        }
    }
    if (const auto proven = std::ranges::find(charges, Kind::misaligned, &Finding::kind); proven != charges.end())
        refuse(describe(scene, *proven));
    return std::nullopt;
}

std::optional<Refinement> Vetting::review_first(const Scene& scene, Backend& backend) {
    constexpr double first_s = 12;
    const auto enabled = std::ranges::count_if(scene.cameras, &SceneCamera::is_enabled);
    if (enabled < 2) return std::nullopt;
    Engine engine(scene, backend, {.needs_volume = false, .is_vetted = true});
    Examiner& examiner = engine.examiner();
    if (from_s_) engine.jump(*from_s_);
    const double end_s = engine.aligner().next_time().value_or(0) + first_s;
    std::optional<Refinement> corrected;
    while (!corrected && examiner.agreeing().count() < enabled &&
           engine.aligner().next_time().value_or(INFINITY) < end_s) {
        if (progress_ && !progress_(0, "Watching")) throw Cancelled();
        engine.step();
        corrected = review(engine);
    }
    if (!corrected && examiner.agreeing().count() < enabled) {
        examiner.conclude();
        corrected = review(engine);
    }
    has_refined_ = true;
    return corrected;
}

}  // namespace vs
