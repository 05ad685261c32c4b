#pragma once

#include <array>

#include "core/base/camera_set.hpp"
#include "core/base/share_out.hpp"
#include "core/stages/motion.hpp"
#include "track/history.hpp"
#include "track/remnants.hpp"

namespace vs {

/// How a trail fared when it was last compared with those of the other cameras.
struct Trial {
    enum class Outcome : std::uint8_t { untried, unmatched, could_be_chance, too_brief, refused };
    Outcome outcome = Outcome::untried;
    CameraSet cameras;  ///< Those that had a trail in its likeliest match.
};

/// The end of a trail that may still go on, and a Kalman filter for its pixel. The filter's unit of time is a frame.
struct TrailEnd {
    SpotRef last;
    glm::vec2 pixel{0}, step{0};
    float pp = 0, pv = 0, vv = 0;                       ///< The same on both axes.
    float swerve2 = 0;                                  ///< The variance that its step gains in a frame.
    float noise2 = 0, radius_px = 0, log_contrast = 0;  ///< Running means of its spots'.
    float partness = 0;                                 ///< The share of them that were parts of something larger.
    float company = 0;                                  ///< The share of them that had other spots close by.
    glm::vec2 headway{0};  ///< Its velocity over about a second, in which what sways gets nowhere.
    Vigour vigour{};
    glm::vec2 origin{0};
    double first_s = 0;
    float travel_px = 0;  ///< The furthest that it has been from there.
    int hits = 0, misses = 0;
    int due = 0;  ///< The hits at which it is next compared with other cameras' trails.
    Trial trial{};
    int log = -1;  ///< Where its rays are kept while no track has placed it; negative for nowhere.

    /// Leaves and flicker go nowhere.
    [[nodiscard]] bool has_moved() const { return travel_px > 2 + radius_px; }
};

/// Joins one camera's spots into trails. A trail starts from three spots in a line. A spot that two trails want about
/// equally goes to neither, as a shared spot is in the wrong place for both.
class Linker {
public:
    /// The most frames for which a trail waits for a spot. A small bird may not show for half of each wingbeat.
    static constexpr int longest_wait = 8;

    explicit Linker(std::size_t camera, ShareOut share_out = nullptr) : camera_(camera), share_out_(share_out) {}

    /// Takes the camera's spots at the history's last moment.
    void link(History& history);
    void clear();
    /// Adds the pixels at which slow things are expected at that time, which the background should not learn.
    void add_holds(const History& history, double time_s, std::vector<Hold>& holds) const;

    [[nodiscard]] std::span<TrailEnd> ends() { return ends_; }
    [[nodiscard]] std::span<const TrailEnd> ends() const { return ends_; }
    [[nodiscard]] double period_s() const { return period_s_; }
    /// How likely a spot is to have merged with another.
    [[nodiscard]] float confusion() const { return confusion_; }

private:
    /// The spot that a trail bids for.
    struct Choice {
        int index = -1;          ///< Negative for none.
        bool has_faded = false;  ///< The trail has moved, and now has no spot or a much weaker one.
    };
    /// The two best offers for a spot. They are weighed only once there are two.
    struct Bids {
        float best = -INFINITY, second = INFINITY;
        int bidder = -1;
    };
    /// The spots of one picture that no trail wanted.
    struct Strays {
        std::int64_t moment = -1;
        std::vector<int> indices;
        PixelGrid grid;

        [[nodiscard]] SpotRef ref(int place) const { return {moment, indices[static_cast<std::size_t>(place)]}; }
    };
    /// Two strays that lead up to a new one, the older first.
    struct Line {
        std::array<SpotRef, 2> spots{};
        float cost = INFINITY, swerve2 = 0;
    };

    [[nodiscard]] Choice choose(const Shot& shot, const TrailEnd& end) const;
    void bid(History& history, float frames);
    void extend(History& history, TrailEnd& end, SpotRef next) const;
    void start_trails(History& history);
    void look_for_line(const History& history, const Observation& newest, std::size_t middle, std::size_t oldest,
                       Line& best) const;
    void start_trail(History& history, const Line& line, SpotRef newest);

    std::size_t camera_;
    ShareOut share_out_;
    std::vector<TrailEnd> ends_;
    Remnants remnants_;
    std::vector<Choice> choices_;   ///< Of each trail.
    std::vector<Bids> bids_;        ///< For each spot.
    std::array<Strays, 7> strays_;  ///< The newest first.
    PixelSieve sieve_;              ///< Of the oldest strays.
    glm::ivec2 size_{0};
    double time_s_ = -INFINITY, period_s_ = 0;
    float confusion_ = 0;
};

}  // namespace vs
