// What each case times, what it is measured beside, and how its result is checked.
#pragma once

#include <optional>

#include "bench/baseline/baseline.hpp"
#include "bench/bench.hpp"

namespace vs::bench {

/// What the cases of one run share. It keeps the latest activity, which takes seconds to draw and to cast.
class Cases {
public:
    Cases(Backend& backend, Baseline& baseline, const Scale& scale, std::string video = {}, WindowCase wall = {})
        : backend_(backend), baseline_(baseline), scale_(scale), video_(std::move(video)), wall_(std::move(wall)) {}

    Result motion(Activity activity);
    Result background(Activity activity);
    Result consensus(Activity activity);
    Result rays(Activity activity);
    Result peaks(Activity activity);
    /// The host's share of a frame, on spots that are made up.
    [[nodiscard]] Result tracking(Activity activity) const;
    /// The engine on what nodes send, as `process` runs it.
    Result centre();
    Result blur();
    Result histogram();
    // These need Vulkan, and are skipped without it.
    Result march();
    /// Unless they are `overlapped`, each frame is drawn before the next is started.
    Result frame(bool overlapped, Activity activity = Activity::sky);
    Result upload(bool pinned);
    Result decode();
    [[nodiscard]] Result wall() const { return wall_ ? wall_(scale_) : Result{.skipped = "it needs the window"}; }

    Backend& backend() { return backend_; }
    [[nodiscard]] const Scale& scale() const { return scale_; }

private:
    const Footage& footage(Activity activity);
    const Timed<Dense>& baseline_rays(Activity activity);

    Backend& backend_;
    Baseline& baseline_;
    Scale scale_;
    std::string video_;
    WindowCase wall_;
    std::optional<Activity> activity_;
    Footage footage_;
    std::optional<Timed<Dense>> baseline_rays_;
};

struct Case {
    const char* name;
    bool heavy;  ///< On a large grid, the scalar baseline is too slow to run unasked.
    /// The result has no name yet. Throws an Error if what was computed is wrong.
    Result (*measure)(Cases&);
};

/// Those that share a scene are adjacent. `frame` is first, so that it counts the scratch memory that the backend
/// keeps.
std::span<const Case> all_cases();

}  // namespace vs::bench
