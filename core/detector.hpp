#pragma once

#include <vector>

#include "core/backend.hpp"

namespace vs {

struct Detection {
    glm::dvec3 position{0};
    std::uint32_t cameras = 0;  ///< One bit for each camera that agrees, by its index in the scene.
    float score = 0;            ///< The volume's value at the maximum that it came from.
};

/// Turns the volume's maxima into detections. Each is triangulated from the motion under its footprints, and then
/// claims that motion, so that rays of different targets that merely cross leave no ghost.
class Detector {
public:
    /// The strongest maxima that are examined in one frame.
    static constexpr std::size_t max_peaks = 4096;

    Detector();

    /// The strongest maxima, strongest first. Valid until the next call.
    std::span<const Peak> find_peaks(Backend& backend, const Volume& volume);
    /// Strongest first. `camera_of_view` gives each view's index in the scene. Valid until the next call.
    std::span<const Detection> detect(Backend& backend, const Volume& volume, std::span<const View> views,
                                      std::span<const int> camera_of_view, const Settings& settings);

private:
    struct Candidate {
        glm::dvec3 at{0};  ///< Grid coordinates.
        float value = 0;
        std::size_t first = 0;  ///< Its queries and blobs: one for each view that sees it.
        int seeing = 0;
        std::uint32_t used = 0;  ///< Those of them that agree, one bit each.
        float rank = 0;
    };
    struct Claim {
        glm::vec2 centre;
        float reach;
    };

    void ask_views(std::span<const Peak> peaks, std::span<const View> views, const Settings& settings);
    bool fit(Candidate& candidate, std::span<const View> views, int min_cameras) const;
    [[nodiscard]] bool is_claimed(std::size_t query) const;

    std::vector<Peak> peaks_;
    std::vector<Candidate> candidates_;
    std::vector<BlobQuery> queries_;
    std::vector<Blob> blobs_;
    std::vector<glm::dvec3> rays_;
    std::array<std::vector<Claim>, max_cameras> claims_;
    std::vector<Detection> detections_;
};

}  // namespace vs
