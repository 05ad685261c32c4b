#include "calibrate/health/inquiry.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

#include "calibrate/fit/twins.hpp"
#include "calibrate/health/explanation.hpp"
#include "calibrate/health/lone_flight.hpp"
#include "calibrate/health/misalignment.hpp"

namespace vs {
namespace {

using namespace refine;
using Kind = Finding::Kind;

constexpr std::size_t most_trails = 64;
constexpr int most_mistakes = 3;
/// A camera that stands elsewhere still matches in a part of its picture, but not in this share of its flights.
constexpr double whole_share = 0.75;

/// Whether most of what it saw in the last stretch lasted, and was no faster than a target. Insects cross a picture
/// quickly, and snow comes in crowds.
bool saw_targets(const Witness& witness) {
    constexpr double lasting_s = 1.5;
    constexpr int fewest = 3, crowd = 40;
    int all = 0;
    int targets = 0;
    for (const Trail& trail : witness.film.trails) {
        if (trail.front().time_s < witness.since_s) continue;
        ++all;
        targets += trail.back().time_s - trail.front().time_s >= lasting_s && witness.haste(trail) <= 1;
    }
    return targets >= fewest && 2 * targets > all && all < crowd;
}

/// Whether it saw something that lasted and turned, which insects and flakes seldom do.
bool saw_a_flier(const Witness& witness) {
    constexpr double lasting_s = 3, least_bend = 0.12;
    constexpr std::size_t crowd = 40;
    const auto is_one = [&](const Trail& trail) {
        const glm::dvec2 from = trail.front().pixel;
        const glm::dvec2 to = trail.back().pixel;
        const double length_s = trail.back().time_s - trail.front().time_s;
        const double least_px = least_bend * std::max(glm::distance(from, to), 0.3 * witness.placed.lens.size.x);
        return trail.front().time_s >= witness.since_s && length_s >= lasting_s &&
               std::ranges::any_of(trail, [&](const TrailPoint& spot) {
                   return glm::distance(spot.pixel,
                                        glm::mix(from, to, (spot.time_s - trail.front().time_s) / length_s)) > least_px;
               });
    };
    return witness.film.trails.size() < crowd && std::ranges::any_of(witness.film.trails, is_one);
}

double worst_miss_px(const std::optional<Alignment>& alignment) {
    return alignment ? std::ranges::max(alignment->fits, {}, &Alignment::Fit::after_px).after_px : INFINITY;
}

double least_share(const std::optional<Alignment>& alignment) {
    return alignment ? std::ranges::min(alignment->fits, {}, &Alignment::Fit::share).share : 0;
}

class Inquiry {
public:
    Inquiry(std::vector<Witness> witnesses, const std::function<void()>& tick)
        : witnesses_(std::move(witnesses)), tick_(tick) {
        for (const Witness& witness : witnesses_) verdict_.sighted.add_if(!witness.film.trails.empty(), witness.camera);
    }

    Verdict run(bool has_tracked) {
        if (verdict_.sighted.count() >= 2) {
            compare();
            if (set_twins_aside()) compare();
            for (int count = 0; count < most_mistakes && undo_a_mistake(); ++count) compare();
        }
        for (const std::size_t index : members_) verdict_.matched.set(witnesses_[index].camera);
        if (accord_ && !members_.empty() && members_.size() < witnesses_.size()) verdict_.flights = accord_->flights();
        // A camera whose trails fit the others' has missed nothing, even if they are too few to prove it right.
        for (std::size_t index = 0; index < witnesses_.size() && !members_.empty(); ++index) {
            const Witness& witness = witnesses_[index];
            if (!verdict_.matched[witness.camera] && verdict_.sighted[witness.camera] && tight_ &&
                tight_->is_plausible(index))
                verdict_.matched.set(witness.camera);
        }
        const auto is_stranger = [&](const Witness& witness) {
            return !verdict_.fitted[witness.camera] && !witness.is_tracking && !witness.was_right &&
                   saw_a_flier(witness);
        };
        if (of_aims_) prescribe(*of_aims_);
        if (alignment_) {
            report_fit(*alignment_);
        } else if (!members_.empty()) {
            report_discord();
        } else if (!has_tracked && verdict_.findings.empty()) {
            report_silence();
            if (verdict_.findings.empty()) follow_lone_flight();
        }
        verdict_.has_strangers = std::ranges::count_if(witnesses_, is_stranger) >= 2;
        return std::move(verdict_);
    }

private:
    /// Only the first finding about a camera is kept.
    void add(const Witness* witness, Kind kind, std::string text) {
        const std::optional<std::size_t> camera = witness != nullptr ? std::optional(witness->camera) : std::nullopt;
        if (std::ranges::count(verdict_.findings, camera, &Finding::camera) == 0)
            verdict_.findings.push_back({Finding::Severity::warning, camera, std::move(text), kind});
    }

    /// Finds the cameras that match, and fits their aims and clocks.
    void compare() {
        std::vector<const Witness*> all;
        for (const Witness& witness : witnesses_) all.push_back(&witness);
        accord_ = tight_.emplace(all, Slack::tight, most_trails, tick_);
        if (static_cast<int>(accord_->size()) < verdict_.sighted.count()) {
            if (Accord loose(all, Slack::loose, most_trails, tick_); loose.size() > accord_->size())
                accord_ = std::move(loose);
        }
        members_.clear();
        Rig rig;
        std::vector<Film> films;
        std::vector<std::string> names;
        for (std::size_t index = 0; index < witnesses_.size(); ++index) {
            if (!accord_->includes(index)) continue;
            members_.push_back(index);
            rig.push_back(witnesses_[index].station());
            films.push_back(witnesses_[index].film);
            names.push_back(witnesses_[index].name);
        }
        const auto fit = [&](FitScope scope) -> std::optional<Alignment> {
            try {
                return align(rig, films, names, {.max_offset_s = near_offset_s, .scope = scope},
                             [&](double) { tick_(); });
            } catch (const Undetermined&) {
                return std::nullopt;  // the matches hold, though they leave an aim or a clock open
            }
        };
        alignment_ = of_aims_ = members_.empty() ? std::nullopt : fit(FitScope::aims);
        if (members_.empty() || (worst_miss_px(of_aims_) < tolerated_px / 2 && least_share(of_aims_) > whole_share))
            return;
        std::optional<Alignment> whole = fit(FitScope::near);
        if (worst_miss_px(whole) < worst_miss_px(of_aims_) / 2 ||
            whole_share * least_share(whole) > least_share(of_aims_))
            alignment_ = std::move(whole);
    }

    /// For the cameras that another aim and clock would bring into line.
    void prescribe(const Alignment& alignment) {
        for (std::size_t member = 0; member < members_.size(); ++member) {
            const Witness& witness = witnesses_[members_[member]];
            const Alignment::Fit& fit = alignment.fits[member];
            if (explained_[witness.camera] || fit.after_px > tolerated_px ||
                fit.before_px < std::max(tolerated_px, 3 * fit.after_px) || (fit.break_s && !fit.fits_after_break) ||
                describe_misalignment(witness.station(), alignment, member).empty())
                continue;
            verdict_.remedies.push_back({witness.camera, alignment.rig[member].camera.pose,
                                         own_delay_s(alignment, member), fit.break_s.value_or(witness.since_s)});
        }
    }

    /// Nothing matches for sure, but nothing speaks against this camera either.
    [[nodiscard]] bool is_merely_unproven(std::size_t index) const {
        return members_.empty() && tight_ && tight_->is_plausible(index);
    }

    /// Those that match nothing. Failing that, those whose matches may deceive: beside each other, cameras match in
    /// pairs even if one is mirrored.
    [[nodiscard]] std::vector<std::size_t> suspects() const {
        std::vector<std::size_t> strangers;
        std::vector<std::size_t> idle;
        for (std::size_t index = 0; index < witnesses_.size(); ++index) {
            const Witness& witness = witnesses_[index];
            if (witness.film.trails.empty() || explained_[witness.camera] || is_merely_unproven(index)) continue;
            // Among so many changes, one may suit a lone trail by chance, which is likelier than that all went wrong.
            if (witness.was_right && witness.film.trails.size() == 1) continue;
            if (std::ranges::count(members_, index) == 0) strangers.push_back(index);
            if (!witness.is_tracking) idle.push_back(index);
        }
        const auto is_close = [](const Alignment::Fit& fit) { return fit.after_px < tolerated_px; };
        return !strangers.empty() || (alignment_ && std::ranges::all_of(alignment_->fits, is_close)) ? strangers : idle;
    }

    /// Of two that show the same pictures, the one that matches the other cameras better has the right to them.
    bool set_twins_aside() {
        const auto standing = [&](std::size_t index) {
            return std::pair(witnesses_[index].is_tracking, tight_ ? tight_->odds(index) : 0);
        };
        for (std::size_t index = 0; index < witnesses_.size(); ++index) {
            for (std::size_t earlier = 0; earlier < index; ++earlier) {
                if (!are_twins(witnesses_[index].film, witnesses_[earlier].film)) continue;
                const bool is_owner = standing(index) > standing(earlier);
                Witness& copy = witnesses_[is_owner ? earlier : index];
                add(&copy, Kind::swapped,
                    fmt::format("it shows the same pictures as camera \"{}\"; give each its own source",
                                witnesses_[is_owner ? index : earlier].name));
                explained_.set(copy.camera);
                copy.film.trails.clear();
            }
        }
        return explained_.any();
    }

    bool undo_a_mistake() {
        std::optional<Explanation> found = accord_ ? explain(witnesses_, *accord_, suspects(), tick_) : std::nullopt;
        if (!found) return false;
        const std::string doubt =
            found->rival.empty() ? "" : fmt::format(" (or that of camera \"{}\" is)", found->rival);
        for (Explanation::Change& change : found->changes) {
            add(&change.undone, change.kind, fmt::format("{}{}; {}", change.cause, doubt, change.cure));
            explained_.set(change.undone.camera);
            witnesses_[change.index] = std::move(change.undone);
        }
        return true;
    }

    void report_fit(const Alignment& alignment) {
        const char* doubt = alignment.in_line ? " (or the fault is another camera's)" : "";
        for (std::size_t member = 0; member < members_.size(); ++member) {
            const Witness& witness = witnesses_[members_[member]];
            const Alignment::Fit& fit = alignment.fits[member];
            verdict_.fitted.set(witness.camera);
            verdict_.close.add_if(fit.before_px < tolerated_px && fit.share > whole_share, witness.camera);
            if (fit.break_s) {
                add(&witness, Kind::misaligned,
                    fmt::format("it agrees with the others only {} about {:.1f} s{}; was it bumped or covered?",
                                fit.fits_after_break ? "after" : "before", *fit.break_s, doubt));
            }
            const std::string error = describe_misalignment(witness.station(), alignment, member);
            if (error.empty() || ((witness.was_right || witness.is_tracking) && fit.before_px < tolerated_px)) continue;
            add(&witness, Kind::misaligned,
                witness.was_right
                    ? fmt::format("by {:.0f} s {}{}, though not at the start; was it bumped? Refine from that time on",
                                  witness.since_s, error, doubt)
                    : fmt::format("{}{}; refine corrects that", error, doubt));
        }
    }

    /// For cameras that match only loosely, where the flights do not tell by how much they are off.
    void report_discord() {
        for (const std::size_t index : members_) {
            if (!tight_ || tight_->includes(index) || witnesses_[index].is_tracking) continue;
            if (tight_->size() > 0) {
                add(&witnesses_[index], Kind::misaligned,
                    "it sees the same flights as the others, but its aim or its clock is off; refine on more footage");
            } else if (explained_.none()) {
                add(nullptr, Kind::misaligned,
                    "the cameras see the same flights, but disagree on their aims or clocks; refine on more footage");
            }
        }
    }

    /// For a rig in which nothing matches at all.
    void report_silence() {
        const auto busy = std::ranges::find_if(witnesses_, saw_targets);
        if (busy == witnesses_.end() || is_merely_unproven(static_cast<std::size_t>(busy - witnesses_.begin()))) return;
        const auto other = std::find_if(busy + 1, witnesses_.end(), saw_targets);
        if (other != witnesses_.end()) {
            add(nullptr, Kind::unmatched,
                fmt::format("cameras \"{}\" and \"{}\" see things fly, but no two cameras see the same; if those are "
                            "targets, check each position, aim, lens and time_offset",
                            busy->name, other->name));
        }
        for (const Witness& witness : witnesses_) {
            if (verdict_.sighted.count() > 1 || verdict_.sighted[witness.camera]) continue;
            add(&witness, Kind::motionless,
                fmt::format("nothing moves in its picture, while camera \"{}\" sees things fly; if those are targets, "
                            "check its source, its aim and motion.threshold",
                            busy->name));
        }
    }

    void follow_lone_flight() {
        std::optional<LoneFlight> flight = find_lone_flight(witnesses_, tolerated_px);
        if (!flight) return;
        for (const std::size_t camera : flight->cameras) verdict_.matched.set(camera);
        verdict_.flights = std::move(flight->points);
    }

    std::vector<Witness> witnesses_;  ///< With the mistakes undone that have been found.
    const std::function<void()>& tick_;
    std::optional<Accord> tight_, accord_;  ///< The second is the loose one, if that includes more.
    std::vector<std::size_t> members_;      ///< The witnesses that it includes.
    /// Of those. The second fits every unknown, if the first, of aims and clocks, leaves much.
    std::optional<Alignment> of_aims_, alignment_;
    CameraSet explained_;
    Verdict verdict_;
};

}  // namespace

Verdict inquire(std::vector<Witness> witnesses, bool has_tracked, const std::function<void()>& tick) {
    return Inquiry(std::move(witnesses), tick).run(has_tracked);
}

}  // namespace vs
