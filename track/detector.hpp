#pragma once

#include <atomic>

#include "core/base/share_out.hpp"
#include "core/results/detection.hpp"
#include "core/settings_fwd.hpp"
#include "track/free_spots.hpp"
#include "track/history.hpp"
#include "track/outlook.hpp"
#include "track/peaks.hpp"
#include "track/triangulation.hpp"

namespace vs {

/// Turns the volume's maxima into detections, from the spots that no track has. Each is triangulated from its spots
/// and then claims them, so that rays of different targets that merely cross leave no ghost.
class Detector {
public:
    explicit Detector(ShareOut share_out = nullptr);

    /// `shots` has each view's spots, or null. Appends to `detections`.
    void detect(std::span<const Peak> peaks, const Outlook& outlook, std::span<const Shot* const> shots,
                const Settings& settings, std::vector<Detection>& detections);

private:
    /// Places are in grid coordinates.
    struct Candidate {
        Peak peak;
        Fix fix;
        std::size_t first = 0, count = 0;  ///< Of its rays.
        int needed = 0;
        float rank = 0;
    };
    struct Ray {
        Sighting sighting;  ///< Its sigma is the angle by which it may miss.
        std::size_t view = 0, index = 0;
    };

    /// Asks about those of a run of peaks that may have free spots under them in enough views.
    void screen(std::span<const Peak> peaks, const Outlook& outlook, int min_cameras, std::atomic<std::size_t>& listed);
    /// Lists it as a candidate if its spots in the `likely` views may agree, and leaves that without rays unless enough
    /// do.
    void ask_about(const Peak& peak, const Outlook& outlook, CameraSet likely, int needed,
                   std::atomic<std::size_t>& listed);
    void take(const Ray& ray, std::size_t cameras);
    bool fit(Candidate& candidate);
    [[nodiscard]] const Observation& spot_of(const Ray& ray) const { return shots_[ray.view]->spots[ray.index].seen; }
    [[nodiscard]] std::span<Ray> rays_of(const Candidate& candidate) {
        return std::span(rays_).subspan(candidate.first, candidate.count);
    }

    ShareOut share_out_;
    std::span<const Shot* const> shots_;
    std::array<FreeSpots, max_cameras> free_;
    std::vector<Candidate> candidates_;  ///< With room for every peak.
    /// Each candidate has room for a ray from each view. The second is scratch.
    std::vector<Ray> rays_;
    std::vector<Sighting> sightings_;
    std::array<std::vector<bool>, max_cameras> taken_;
};

}  // namespace vs
