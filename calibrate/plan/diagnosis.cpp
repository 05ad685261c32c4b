#include "calibrate/plan/diagnosis.hpp"

#include <algorithm>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "calibrate/plan/mistakes.hpp"
#include "calibrate/plan/plan.hpp"
#include "core/base/error.hpp"
#include "core/geometry/axes.hpp"
#include "core/geometry/coverage.hpp"
#include "core/settings.hpp"
#include "scene/calibrated.hpp"

namespace vs {
namespace {

using Severity = Finding::Severity;
using Cameras = std::span<const Camera>;

/// Nobody aims better than this, so closer fits are no likelier.
constexpr double aiming_deg = 4;
/// The fits of cameras that are about 20 and 10 degrees off.
constexpr double loose_fit = 0.04;
constexpr double close_fit = 0.14;

double degrees_between(glm::dvec3 a, glm::dvec3 b) {
    return glm::degrees(std::atan2(glm::length(glm::cross(a, b)), glm::dot(a, b)));
}

/// How well a camera is aimed at a point: 0 if it does not see it, and 1 on its axis.
double fit_of(const Camera& camera, glm::dvec3 point) {
    if (!camera.sees(point)) return 0;
    return 1 / (1 + square(degrees_between(camera.pose.axis(2), point - camera.pose.position) / aiming_deg));
}

/// The likeliest mistake, by how well the cameras `fit` once it is undone in all of them. Null if none helps.
template <class Fit>
const PoseMistake* likeliest_mistake(Cameras cameras, Fit&& fit, double least) {
    const PoseMistake* likeliest = nullptr;
    double best = std::max(least, 4 * fit(cameras));
    for (const PoseMistake& mistake : pose_mistakes()) {
        std::vector<Camera> undone(cameras.begin(), cameras.end());
        for (Camera& camera : undone) camera.pose = mistake.undo(camera.pose);
        const double likelihood = mistake.weight * fit(Cameras(undone));
        if (likelihood <= best) continue;
        best = likelihood;
        likeliest = &mistake;
    }
    return likeliest;
}

/// The geometric mean.
double fit_of(Cameras cameras, glm::dvec3 point) {
    double product = 1;
    for (const Camera& camera : cameras) product *= fit_of(camera, point);
    return std::pow(product, 1.0 / static_cast<double>(cameras.size()));
}

/// Where they all look, if that is one place.
std::optional<glm::dvec3> focus_of(Cameras cameras) {
    std::vector<Pose> poses;
    for (const Camera& camera : cameras) poses.push_back(camera.pose);
    const std::optional<glm::dvec3> focus = where_axes_meet(poses);
    return focus && fit_of(cameras, *focus) > 0 ? focus : std::nullopt;
}

/// Whether they are so once the mistake is undone. Such axes meet by chance, which proves nothing.
bool are_aimed_alike(Cameras cameras, const PoseMistake& mistake) {
    constexpr double alike_deg = 10;
    return std::ranges::all_of(cameras, [&](const Camera& camera) {
        return degrees_between(mistake.undo(camera.pose).axis(2), mistake.undo(cameras[0].pose).axis(2)) < alike_deg;
    });
}

/// Whether another camera sees a point on this one's axis, from 1/64 of `reach_m` out to all of it.
bool shares_view(const Camera& camera, Cameras others, double reach_m) {
    for (int step = 0; step <= 12; ++step) {
        const glm::dvec3 point = camera.pose.position + std::exp2(-step / 2.0) * reach_m * camera.pose.axis(2);
        if (std::ranges::any_of(others, [&](const Camera& other) { return other.sees(point); })) return true;
    }
    return false;
}

class Diagnosis {
public:
    Diagnosis(const Scene& scene, Cameras cameras)
        : scene_(scene), cameras_(cameras), grid_(scene.grid()), coverage_(measure_coverage(cameras, grid_)) {}

    std::vector<Finding> run() {
        const PoseMistake* shared = shared_mistake();
        if (shared != nullptr) warn({}, fmt::format("for every camera, it looks as if {}", shared->cause));
        for (std::size_t index = 0; index < cameras_.size(); ++index) {
            if (scene_.cameras[index].poses.empty()) check_view(index, shared != nullptr);
            check_lens(index);
            // Footage tells this for sure.
            if (!has_source(scene_.cameras[index])) check_roll(index);
        }
        check_overlap();
        if (scene_.settings->projection.mode == ProjectionMode::faint && std::ranges::any_of(scene_.cameras, has_depth))
            warn({}, "depth cameras take no part in faint mode");
        if (shared == nullptr && !blames_one_) check_units();
        return std::move(findings_);
    }

private:
    void warn(std::optional<std::size_t> camera, std::string text, Finding::Kind kind = Finding::Kind::geometry) {
        findings_.push_back({Severity::warning, camera, std::move(text), kind});
    }

    [[nodiscard]] std::vector<Camera> all_but(std::size_t index) const {
        std::vector<Camera> others(cameras_.begin(), cameras_.end());
        others.erase(others.begin() + static_cast<std::ptrdiff_t>(index));
        return others;
    }

    [[nodiscard]] bool half_see_centre() const {
        const auto sees_centre = [&](const Camera& camera) { return camera.sees(grid_.center); };
        return 2 * std::ranges::count_if(cameras_, sees_centre) >= std::ssize(cameras_);
    }

    /// Whether many cameras watch a long or wide site, of which a fitted volume holds only the middle.
    [[nodiscard]] bool outgrows_volume() const {
        constexpr std::size_t few = 8;
        return scene_.volume_is_open[0] && cameras_.size() > few && !half_see_centre();
    }

    /// Looks for one mistake, made with every camera, that keeps them from the volume or from looking at one place.
    [[nodiscard]] const PoseMistake* shared_mistake() const {
        if (cameras_.size() < 2) return nullptr;
        const auto fit_at_centre = [&](Cameras all) { return fit_of(all, grid_.center); };
        const auto fit_at_focus = [](Cameras all) {
            const std::optional<glm::dvec3> focus = focus_of(all);
            return focus ? fit_of(all, *focus) : 0;
        };
        // A volume that was derived from wrong poses is no guide, and the axes of just two cameras meet too easily.
        const bool is_derived = scene_.volume_is_open[0];
        if (half_see_centre()) {
            if (!is_derived || cameras_.size() <= 2) return nullptr;
            const PoseMistake* mistake = likeliest_mistake(cameras_, fit_at_focus, close_fit);
            return mistake != nullptr && !are_aimed_alike(cameras_, *mistake) ? mistake : nullptr;
        }
        const PoseMistake* mistake = is_derived ? nullptr : likeliest_mistake(cameras_, fit_at_centre, loose_fit);
        return mistake != nullptr ? mistake : likeliest_mistake(cameras_, fit_at_focus, loose_fit);
    }

    void check_view(std::size_t index, bool is_explained) {
        const Camera& camera = cameras_[index];
        const double share = coverage_.by_camera[index];
        const std::vector<Camera> others = all_but(index);
        double farthest = 0;
        for (const Camera& other : others)
            farthest = std::max(farthest, glm::distance(other.pose.position, grid_.center));
        const double distance = glm::distance(camera.pose.position, grid_.center);
        const bool is_remote = !others.empty() && distance > 50 * farthest;
        const bool sees_little = share < 0.1 * std::ranges::max(coverage_.by_camera) && !camera.sees(grid_.center);
        if (share > 0 && !sees_little && !is_remote) return check_mask(index);
        if (!is_explained && !is_remote && outgrows_volume() && shares_view(camera, others, distance)) return;

        const double off_deg = degrees_between(camera.pose.axis(2), grid_.center - camera.pose.position);
        std::string text =
            share > 0 && !sees_little
                ? fmt::format("is {:.3g} m from the volume, and the others at most {:.3g} m", distance, farthest)
                : fmt::format("sees {} of the volume, whose middle is {}",
                              share > 0 ? fmt::format("only {:.1f} %", 100 * share) : "none",
                              off_deg >= 90 ? "behind it" : fmt::format("{:.0f} degrees off its axis", off_deg));
        if (is_explained) return warn(index, text);

        // It should look at the volume or where the others do, and from about as far.
        const std::optional<glm::dvec3> focus = focus_of(others);
        const auto fit_at = [&](const Camera& undone, glm::dvec3 point) {
            const auto is_comparable = [&](const Camera& other) {
                const double ratio =
                    glm::distance(undone.pose.position, point) / glm::distance(other.pose.position, point);
                return ratio > 0.2 && ratio < 5;
            };
            return others.empty() || std::ranges::any_of(others, is_comparable) ? fit_of(undone, point) : 0;
        };
        const PoseMistake* mistake = likeliest_mistake(
            {&camera, 1},
            [&](Cameras one) { return std::max(fit_at(one[0], grid_.center), focus ? fit_at(one[0], *focus) : 0); },
            loose_fit);
        if (mistake != nullptr) {
            blames_one_ = true;
            text += fmt::format("; it looks as if {}", mistake->cause);
        } else if (!is_remote) {
            const Aim aim = aim_of(rotation_towards(grid_.center - camera.pose.position));
            text += fmt::format("; that lies at heading {:.0f} and tilt {:.0f}", aim.heading, aim.tilt);
        }
        warn(index, text);
    }

    void check_mask(std::size_t index) {
        const auto& mask = scene_.cameras[index].mask_picture;
        if (!mask) return;
        const auto share_seen = [&](const Plan::Mask& through) {
            const PlanSurvey survey(Plan({cameras_[index]}, {through}, {}), grid_, 4096);
            return std::ranges::count_if(survey.samples, [](const auto& one) { return one.prospect.cameras > 0; });
        };
        if (20 * share_seen(mask) < share_seen(nullptr))
            warn(index, "its mask hides nearly all that it sees of the volume; black is what is ignored",
                 Finding::Kind::masked);
    }

    void check_lens(std::size_t index) {
        const Lens& lens = cameras_[index].lens;
        const glm::vec2 off = (lens.centre + 0.5F) / glm::vec2(lens.size) - 0.5F;
        // A cropped picture has its centre elsewhere too, but scaling moves it alike along both axes.
        if (scene_.cameras[index].calibration.resolution || std::abs(off.x) < 0.15F || std::abs(off.x - off.y) > 0.1F)
            return;
        warn(index, fmt::format("its intrinsics put the centre at ({:.0f}, {:.0f}) of {} x {} pixels; if they are for "
                                "another size, give that as resolution",
                                lens.centre.x, lens.centre.y, lens.size.x, lens.size.y));
    }

    void check_roll(std::size_t index) {
        const auto is_level = [](const Camera& camera, double down) {
            return std::abs(camera.pose.axis(0).z) < 0.2 && down * camera.pose.axis(1).z > 0.3;
        };
        const std::vector<Camera> others = all_but(index);
        if (others.empty() || !is_level(cameras_[index], 1) ||
            !std::ranges::all_of(others, [&](const Camera& other) { return is_level(other, -1); })) {
            return;
        }
        warn(index,
             "is upside down, unlike the others; unless it is mounted so, its axes are mirrored: x must point "
             "right in the picture, and y down");
    }

    void check_overlap() {
        const auto needs_no_other = [](const SceneCamera& camera) {
            return !camera.depth.source.empty() || !camera.poses.empty();
        };
        if (scene_.settings->projection.mode == ProjectionMode::rays || !scene_.clouds.empty() ||
            std::ranges::any_of(scene_.cameras, needs_no_other)) {
            return;
        }
        const auto fault = [&](std::string text) { findings_.push_back({Severity::fault, {}, std::move(text)}); };
        if (cameras_.size() == 1) return fault("it takes two cameras to find anything, and there is one");
        if (coverage_.by_two == 0)
            return fault("no part of the volume is seen by two cameras, so nothing can be found");

        double baseline_m = 0;
        for (const Camera& a : cameras_) {
            for (const Camera& b : cameras_)
                baseline_m = std::max(baseline_m, glm::distance(a.pose.position, b.pose.position));
        }
        if (baseline_m == 0) return fault("the cameras stand in one place, so they cannot tell distances");
        if (coverage_.by_two < 0.1) {
            warn({},
                 fmt::format("the cameras overlap in only {:.1f} % of the volume; aim them at one place, or fit the "
                             "volume to what they share",
                             100 * coverage_.by_two));
        }
        const double distance_m = glm::distance(cameras_[0].pose.position, grid_.center);
        if (baseline_m < 0.01 * distance_m) {
            warn({},
                 fmt::format("the cameras are at most {:.3g} m apart and {:.3g} m from the volume, so distances will "
                             "be rough; are their positions in other units?",
                             baseline_m, distance_m));
        }
    }

    /// A whole rig in millimetres is as consistent as one in metres, but seldom as plausible.
    void check_units() {
        glm::dvec3 low(INFINITY);
        glm::dvec3 high(-INFINITY);
        const TargetSettings& targets = scene_.settings->targets;
        double target_px = 0;
        for (const Camera& camera : cameras_) {
            low = glm::min(low, camera.pose.position);
            high = glm::max(high, camera.pose.position);
            target_px = std::max(target_px, targets.assumed_size() * camera.lens.focal.x /
                                                glm::distance(camera.pose.position, grid_.center));
        }
        const double span = glm::distance(low, high);
        const bool is_steep = high.z - low.z > std::max(200.0, 0.25 * span);
        const bool is_unseen = target_px < 0.1;
        if (!is_unseen && (scene_.site || (!is_steep && span < 3000))) return;
        const std::string sign =
            is_unseen ? fmt::format("a target of {:g} m{} covers {:.2g} pixels", targets.assumed_size(),
                                    targets.max_size == automatic ? "" : " (targets.max_size)", target_px)
                      : fmt::format("the cameras span {:.0f} m, and {:.0f} m in height", span, high.z - low.z);
        warn({}, sign + "; are the positions in millimetres, or other units than metres?");
    }

    const Scene& scene_;
    Cameras cameras_;
    Grid grid_;
    Coverage coverage_;
    std::vector<Finding> findings_;
    bool blames_one_ = false;
};

}  // namespace

std::vector<Finding> diagnose(const Scene& scene, std::span<const Camera> cameras) {
    if (scene.is_empty()) return {{Severity::fault, {}, "the scene has no camera"}};
    // What a camera sees means nothing without its pose and its lens.
    std::vector<Finding> findings;
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        if (is_calibrated(camera) || !camera.is_enabled) continue;
        findings.push_back({Severity::fault, index, std::string(calibration_advice(camera)),
                            is_placed(camera) ? Finding::Kind::geometry : Finding::Kind::unplaced});
    }
    if (!findings.empty() || cameras.empty()) return findings;
    Scene in_use = scene;
    std::erase_if(in_use.cameras, [](const SceneCamera& camera) { return !camera.is_enabled; });
    if (in_use.cameras.empty()) return {{Severity::fault, {}, "no camera is enabled"}};
    std::vector<Camera> enabled;
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        if (!scene.cameras[index].is_enabled) continue;
        enabled.push_back(cameras[index]);
        indices.push_back(index);
    }
    findings = Diagnosis(in_use, enabled).run();
    for (Finding& finding : findings) {
        if (finding.camera) finding.camera = indices[*finding.camera];
    }
    if (std::string unknowns = describe_unknowns(scene.rig); !unknowns.empty())
        findings.push_back({Severity::warning, {}, std::move(unknowns), Finding::Kind::unanchored});
    return findings;
}

std::string describe_unknowns(const SceneRig& rig) {
    if (rig.knows_scale && rig.knows_north) return "";
    if (rig.knows_scale)
        return "north is unknown, so directions mean nothing; give the cameras' positions, or landmarks";
    return fmt::format(
        "{} unknown, so lengths and speeds are not in metres; give the cameras' positions, landmarks, or the distance "
        "between two cameras",
        rig.knows_north ? "the scale is" : "the scale and north are");
}

std::vector<Finding> diagnose(const Scene& scene) {
    std::vector<Camera> cameras;
    for (const SceneCamera& camera : scene.cameras)
        cameras.push_back({camera.pose, make_lens(camera.calibration, nominal_size(camera.calibration))});
    return diagnose(scene, cameras);
}

}  // namespace vs
