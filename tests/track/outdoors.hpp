// A rig that gives the tracker observations without any picture: of flights, and of what is in front of each lens.
#pragma once

#include <functional>
#include <map>
#include <random>

#include "core/settings.hpp"
#include "track/tracker.hpp"

namespace vs::test {

/// So many of each in every picture, on average.
struct Clutter {
    double flakes = 0;   ///< They fall in straight lines, and gusts move those of all cameras alike.
    double insects = 0;  ///< They weave across the picture.
    double darts = 0;    ///< They cross it straight, in any direction.
    double leaves = 0;   ///< They sway about a place in its lowest part.
    double specks = 0;   ///< They are there for one frame.
};

struct Flight {
    std::function<glm::dvec3(double time_s)> at;
    std::function<bool(std::size_t camera, double time_s)> is_seen = [](std::size_t, double) { return true; };
    double width_m = 0;
    bool leaves_remnant = false;  ///< Where a camera loses it, a faint spot stays for a second.
};

/// Its cameras stand on a ring of 90 m, look at a point 36 m up, and have 960 x 540 pixels and 30 frames a second.
class Outdoors {
public:
    static constexpr double frame_s = 1.0 / 30;

    Outdoors(std::size_t count, const Clutter& near_the_lenses, unsigned seed, ShareOut share_out = nullptr);

    /// Makes the cameras really be as the tracker is told.
    void survey() { true_cameras_ = cameras; }
    void run(double duration_s);
    [[nodiscard]] double time_s() const { return frame_ * frame_s; }
    /// The points of each track, by its serial, as a run on files gives them and as a live one does.
    [[nodiscard]] std::map<std::uint64_t, std::vector<TrackPoint>> final_tracks() const;
    [[nodiscard]] const std::map<std::uint64_t, std::vector<TrackPoint>>& live_tracks() const { return live_; }
    [[nodiscard]] const Tracker& tracker() const { return tracker_; }

    std::vector<Camera> cameras;  ///< As the tracker is told.
    std::vector<Flight> flights;
    Settings settings;
    Clutter clutter;
    float noise_px = 0.15F;

private:
    struct Mote {
        glm::dvec2 start, velocity, weave, phase;
        double pace, born_s, ends_s, gustiness;
    };

    void add_motes(std::vector<Mote>& motes, double elapsed_s);
    void film(std::size_t camera, std::vector<Observation>& spots);
    double any(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
    double normal(double sigma) { return sigma * normal_(random_); }

    std::vector<Camera> true_cameras_;
    std::mt19937 random_;
    std::normal_distribution<double> normal_;
    std::vector<std::vector<Mote>> motes_;
    std::vector<std::vector<Observation>> spots_;
    int frame_ = 0;
    Tracker tracker_;
    Hindsight hindsight_;
    Settled settled_;
    std::vector<TrackState> states_;
    std::map<std::uint64_t, std::vector<TrackPoint>> live_;
};

}  // namespace vs::test
