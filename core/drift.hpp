#pragma once

#include <vector>

#include "core/backend.hpp"
#include "core/tracker.hpp"

namespace vs {

struct Drift {
    /// The camera sees motion near, but steadily not at, where the other cameras' tracks say it should be.
    bool drifted = false;
    double offset_px = 0, angle_deg = 0;  ///< By how much; 0 unless it has drifted.
    double since_s = 0;                   ///< The scene time at which that was first seen.
    double missed_share = 0;              ///< Of the recent targets in its view, those it did not agree on.
};

/// Notices a camera that has been bumped, while enough others still agree to make tracks. It looks at a few tracks in
/// every fourth moment, asks the backend only about cameras that missed one, and allocates nothing for a moment.
class DriftMeter {
public:
    DriftMeter();

    /// After a pose, lens or clock has been changed, or a jump in time.
    void forget();
    /// After a moment is computed. `views` and `tracks` are the processor's; `frames` and `lags_s` are what it was
    /// given.
    void add(Backend& backend, double time_s, std::span<const View> views, std::span<const FramePtr> frames,
             std::span<const double> lags_s, std::span<const Track> tracks, const Settings& settings);
    [[nodiscard]] const Drift& of(std::size_t camera) const { return watches_[camera].drift; }

private:
    static constexpr std::size_t cells = 9;
    static constexpr std::size_t memory = 48;

    /// One target in one picture.
    struct Look {
        glm::vec2 expected{0};
        bool agreed = false;
        std::size_t count = 0;
        std::array<glm::vec2, cells> offsets{};  ///< To the motion around it, if it did not agree.
    };
    struct Watch {
        std::array<Look, memory> looks;
        std::size_t total = 0;
        Drift drift;

        void judge(double time_s, double focal_px);
    };

    std::vector<Watch> watches_;
    std::vector<BlobQuery> queries_;
    std::vector<Blob> blobs_;
    std::vector<Look*> asking_;  ///< One for each `cells` queries.
    std::size_t moments_ = 0, turn_ = 0;
};

}  // namespace vs
