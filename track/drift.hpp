#pragma once

#include <vector>

#include "core/backend/backend.hpp"
#include "core/results/drift.hpp"
#include "core/stages/spots.hpp"
#include "track/outlook.hpp"
#include "track/tracker.hpp"

namespace vs {

/// Notices a camera that has been bumped, while enough others still agree to make tracks. It looks at a few tracks in
/// every fourth moment, asks the backend only about cameras that missed one, and allocates nothing for a moment.
class DriftMeter {
public:
    DriftMeter();

    /// After a pose, lens or clock has been changed, or a jump in time.
    void forget();
    /// After a moment is computed.
    void add(Backend& backend, const Outlook& outlook, std::span<const Track> tracks, const Settings& settings);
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
    std::vector<SpotQuery> queries_;
    std::vector<Observation> spots_;
    std::vector<Look*> asking_;  ///< One for each `cells` queries.
    std::size_t moments_ = 0, turn_ = 0;
};

}  // namespace vs
