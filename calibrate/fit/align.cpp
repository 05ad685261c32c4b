#include "calibrate/fit/align.hpp"

#include <algorithm>

#include "calibrate/fit/assessment.hpp"
#include "calibrate/fit/starts.hpp"
#include "calibrate/fit/twins.hpp"

namespace vs::refine {
namespace {

/// The standard error past which a miss, or a clock as the distance that targets move, counts as unknown. It is what
/// tracking tolerates. A rig's shape may be more open than that, as it goes into the tracks' errors.
constexpr double most_doubt_px = 2, most_shape_doubt_px = 16;
/// Later flights may miss by this many times as much as these do, unless that is still harmless. Beyond that, the fit
/// rests on too small a part of the pictures.
constexpr double most_extrapolation = 4, harmless_px = 0.3;
/// In a crowd a few trails match by chance, but not most of them.
constexpr double fair_share = 0.5;
/// Clocks with no wider bound are looked for within it also near the given poses.
constexpr double longest_near_reach_s = 5;
/// The guesses for each offset of the clocks, first and then.
constexpr std::array efforts{12, 120};
/// For lenses of which nothing is known, as logarithms of zooms of the stand-in.
constexpr std::array trial_zooms{0.0, 0.9, -0.6, 1.7};

/// `camera "a"`, or `cameras "a", "b" and "c"`.
std::string listed(std::span<const std::string> names, const std::function<bool(std::size_t)>& is_meant) {
    std::vector<std::string> meant;
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (is_meant(index)) meant.push_back(names[index]);
    }
    std::string text = meant.size() == 1 ? "camera " : "cameras ";
    for (std::size_t index = 0; index < meant.size(); ++index)
        text += fmt::format("{}\"{}\"", index == 0 ? "" : (index + 1 == meant.size() ? " and " : ", "), meant[index]);
    return text;
}

struct Attempt {
    Draft draft;
    std::optional<Alignment> alignment;  ///< If every camera has joined, and is proven.
    double odds = 0;

    [[nodiscard]] std::pair<std::ptrdiff_t, double> merit() const {
        return {std::ranges::count(draft.joined, true), odds};
    }
    /// Otherwise it may have settled on a part of the flights, or on groups of cameras that nothing ties together.
    [[nodiscard]] bool is_convincing() const {
        return alignment &&
               std::ranges::all_of(alignment->fits,
                                   [](const Alignment::Fit& fit) {
                                       return fit.share >= fair_share && fit.miss_doubt_px <= most_doubt_px;
                                   }) &&
               alignment->shape_doubt * alignment->rig[0].focal_px() <= most_shape_doubt_px;
    }
};

class Aligning {
public:
    Aligning(const Rig& rig, std::span<const Film> films, std::span<const std::string> names,
             const RefineOptions& options, const std::function<void(double)>& tick)
        : given_(rig),
          task_{given_, films, options,
                [this, &tick] {
                    if (tick) tick(share_);
                }},
          names_(names) {}

    Alignment run() {
        if (std::ranges::all_of(task_.films, [](const Film& film) { return film.trails.empty(); }))
            throw Undetermined("no camera saw anything fly by");
        require([&](std::size_t camera) { return !task_.films[camera].trails.empty(); }, "{} saw nothing fly by");
        require_own_pictures();
        search();
        if (!best_ || !best_->alignment) refuse();
        require_determined(*best_->alignment);
        return *best_->alignment;
    }

private:
    [[nodiscard]] bool is_done() const { return best_ && best_->is_convincing(); }

    void search() {
        search_near();
        for (const int guesses : efforts) {
            share_ += 0.4;
            task_.tick();
            if (task_.options.scope == FitScope::anywhere && !is_done()) search_far(guesses);
            if (best_ && best_->alignment) break;
        }
    }

    /// Settles a draft, drops the cameras that it does not prove, and keeps it if it is the best so far.
    void consider(Draft draft) {
        draft.settle();
        Attempt attempt{draft};
        if (draft.bundle.arcs.empty()) return;
        if (draft.is_whole()) attempt.alignment = assess(draft);
        for (std::size_t camera = 0; camera < given_.size(); ++camera) {
            if (!draft.joined[camera]) continue;
            const bool is_fair =
                attempt.alignment && draft.were_near[camera] && attempt.alignment->fits[camera].share >= fair_share;
            attempt.draft.joined[camera] = agrees_closely(draft, camera) && (is_fair || beats_chance(draft, camera));
            attempt.odds += attempt.draft.joined[camera] ? draft.odds(camera) : 0;
        }
        keep(std::move(attempt));
    }

    void keep(Attempt attempt) {
        if (!attempt.draft.is_whole()) attempt.alignment.reset();
        if (attempt.merit().first >= 2 && (!best_ || attempt.merit() > best_->merit())) best_ = std::move(attempt);
    }

    void search_near() {
        const double bound_s = task_.options.max_offset_s;
        const double reach_s = bound_s <= longest_near_reach_s ? bound_s : near_offset_s;
        const bool has_hints = std::ranges::any_of(
            given_, [&](const Station& station) { return std::abs(station.hinted_delay_s.value_or(0)) > reach_s / 2; });
        for (const bool takes_hints : {false, true}) {
            if (is_done() || (takes_hints && !has_hints)) return;
            if (std::optional<Draft> draft = start_near(task_, reach_s, takes_hints)) consider(std::move(*draft));
        }
    }

    void search_far(int guesses) {
        Builder builder(task_, guesses);
        const auto complete = [&](Draft draft) {
            builder.extend(draft);
            if (!draft.is_whole()) return keep({std::move(draft)});
            draft.anchor();
            consider(std::move(draft));
        };
        if (best_ && !best_->alignment) {
            Draft draft = best_->draft;
            std::erase_if(draft.links, [&](const Link& link) {
                return !draft.joined[link.cameras[0]] || !draft.joined[link.cameras[1]];
            });
            complete(std::move(draft));
        }
        const std::vector<const TwoViews*> seeds = is_done() ? std::vector<const TwoViews*>() : builder.seeds();
        for (const double zoom : trial_zooms) {
            for (const TwoViews* seed : seeds) {
                const bool is_open = std::ranges::any_of(seed->cameras, [&](std::size_t camera) {
                    return given_[camera].lacks_lens && !given_[camera].zoom_error;
                });
                if (is_done() || (zoom != 0 && !is_open)) continue;
                if (std::optional<Draft> draft = builder.start(*seed, zoom)) complete(std::move(*draft));
            }
        }
        for (std::size_t camera = 0; camera < given_.size(); ++camera) {
            mirrored_[camera] = mirrored_[camera] || builder.mirrored()[camera];
            partnered_[camera] =
                partnered_[camera] || (best_ && !best_->draft.joined[camera] && builder.has_partner(camera));
        }
    }

    [[nodiscard]] bool joins_if_flipped(std::size_t camera) const {
        std::vector<Film> films(task_.films.begin(), task_.films.end());
        const double last_px = given_[camera].camera.lens.size.x - 1;
        for (Trail& trail : films[camera].trails) {
            for (TrailPoint& spot : trail) {
                spot.pixel.x = last_px - spot.pixel.x;
                spot.raw.x = last_px - spot.raw.x;
                spot.velocity.x = -spot.velocity.x;
            }
        }
        const std::function<void(double)> tick = [&](double) { task_.tick(); };
        Aligning flipped(given_, films, names_, task_.options, tick);
        flipped.search();
        return flipped.best_ && flipped.best_->draft.joined[camera];
    }

    /// Names the likeliest cause for the first camera that has not joined.
    [[noreturn]] void refuse() const {
        const std::vector<bool> joined = best_ ? best_->draft.joined : std::vector<bool>(given_.size());
        const auto is_out = [&](std::size_t camera) { return !joined[camera]; };
        const auto first_out = [&](const std::vector<bool>& marked) {
            std::size_t camera = 0;
            while (camera < given_.size() && !(is_out(camera) && marked[camera])) ++camera;
            return camera;
        };
        if (const std::size_t camera = first_out(mirrored_); camera < given_.size() && joins_if_flipped(camera))
            throw Discord("camera \"{}\" sees the same flights as the others, but mirrored; flip its footage",
                          names_[camera]);
        if (const std::size_t camera = first_out(partnered_); camera < given_.size()) {
            throw Discord(
                "camera \"{}\" sees the same flights as another, but no fixed pose and lens explain them; it may "
                "have moved, zoomed or stabilised its picture, or have another camera's source",
                names_[camera]);
        }
        const char* cause = "too few targets flew through their common view";
        const std::string bound =
            task_.options.max_offset_s < RefineOptions::most_offset_s
                ? fmt::format(" with clocks that are at most {:g} s off", task_.options.max_offset_s)
                : "";
        if (!best_)
            throw Undetermined("too little of what one camera saw matches what another saw{}; {}", bound, cause);
        throw Undetermined("too little of what {} saw matches what {} saw{}; {}", listed(names_, is_out),
                           listed(names_, std::not_fn(is_out)), bound, cause);
    }

    /// `why` has a {} for the cameras that fail.
    void require(const std::function<bool(std::size_t)>& holds, fmt::format_string<std::string> why) const {
        const auto fails = std::not_fn(holds);
        for (std::size_t camera = 0; camera < given_.size(); ++camera) {
            if (fails(camera)) throw Undetermined(why, listed(names_, fails));
        }
    }

    void require_own_pictures() const {
        for (std::size_t camera = 0; camera < given_.size(); ++camera) {
            for (std::size_t earlier = 0; earlier < camera; ++earlier) {
                if (are_twins(task_.films[camera], task_.films[earlier]))
                    throw Discord(R"(cameras "{}" and "{}" show the same pictures; give each its own source)",
                                  names_[earlier], names_[camera]);
            }
        }
    }

    void require_determined(const Alignment& result) const {
        const std::vector<Alignment::Fit>& fits = result.fits;
        const auto has_shape = [&](std::size_t camera) {
            return result.shape_doubt * result.rig[camera].focal_px() <= most_shape_doubt_px;
        };
        const auto has_focal = [&](std::size_t camera) {
            return has_shape(camera) ||
                   std::sqrt(fits[camera].doubt.zoom) * result.rig[camera].corner_px() <= most_shape_doubt_px;
        };
        require(has_focal, "the flights leave the focal length of {} open: add a camera, or calibrate the lens");
        require(
            [&](std::size_t camera) {
                return has_shape(camera) &&
                       fits[camera].miss_doubt_px <=
                           std::clamp(most_extrapolation * fits[camera].after_px, harmless_px, most_doubt_px);
            },
            "the flights leave the aim of {} open: it takes more of them, curved, and spread over the pictures");
        const auto has_clock = [&](std::size_t camera) {
            return std::sqrt(fits[camera].doubt.delay) * fits[camera].speed_px_s <= most_doubt_px;
        };
        require(has_clock, "the flights leave the clock of {} open: it takes faster or more curved ones");
    }

    const Rig& given_;
    Task task_;
    std::span<const std::string> names_;
    double share_ = 0;
    std::optional<Attempt> best_;
    std::vector<bool> mirrored_ = std::vector<bool>(given_.size()), partnered_ = mirrored_;
};

}  // namespace

Alignment align(const Rig& rig, std::span<const Film> films, std::span<const std::string> names,
                const RefineOptions& options, const std::function<void(double)>& tick) {
    return Aligning(rig, films, names, options, tick).run();
}

}  // namespace vs::refine
