#pragma once

#include <tuple>

#include "core/base/share_out.hpp"
#include "core/settings_fwd.hpp"
#include "track/chance.hpp"
#include "track/linker.hpp"

namespace vs {

/// Trails of several cameras that are one target's.
struct Match {
    std::array<const Lead*, max_cameras> members{};
    std::size_t count = 0;
    glm::dvec3 position{0}, velocity{0};  ///< At the present moment.
    double rank = 0;                      ///< The lower, the likelier.
    int looking = 0;                      ///< The cameras that have its place in their picture.
    Agreement agreement;
    bool is_new = true;  ///< Otherwise it is only sure enough for a target that is known and expected there.

    [[nodiscard]] std::span<const Lead* const> leads() const { return std::span(members).first(count); }
};

/// Looks for new targets among the trails that no track has placed. Each trail is tried again and again as it grows.
/// The false alarms that the scene allows are shared out among those tries, so the more clutter there is, the better a
/// match has to be.
class Matcher {
public:
    /// A trail with fewer spots is not tried, and nor is one with a larger share of parts.
    static constexpr int fewest_hits = 4;
    static constexpr float most_partness = 0.5F;

    /// What it needs to know of the tracks. It asks and lets them weigh matches from several threads at once.
    class Tracks {
    public:
        virtual ~Tracks() = default;
        /// Whether the owner of a spot has lost its place, and so may take a match.
        [[nodiscard]] virtual bool is_adrift(std::uint32_t owner) const = 0;
        /// For how long a track that is expected there has lost its place; infinite if there is none.
        [[nodiscard]] virtual double lost_for_s(const Match& match) const = 0;
        /// So many matches may be weighed at once, each under its own number.
        virtual void expect_offers(std::size_t count) = 0;
        /// Returns whether it would take the match.
        virtual bool weigh(std::size_t number, const Match& match) = 0;
        /// From one thread. False if what it has taken since it weighed that match bears on it.
        virtual bool take(std::size_t number, const Match& match) = 0;
    };

    Matcher(std::size_t cameras, ShareOut share_out)
        : share_out_(share_out), leads_(cameras), due_(cameras), held_in_(cameras), census_(cameras) {}

    /// Offers `tracks` the matches at the history's last moment, the likeliest first.
    void search(const History& history, std::span<Linker> linkers, float rig_miss_px, const Settings& settings,
                Tracks& tracks);

private:
    /// A lead that is due, after the key that gives it its turn.
    using Due = std::pair<std::uint64_t, const Lead*>;
    /// A match that has yet to be taken or refused.
    struct Offer {
        std::tuple<double, std::size_t, int> order;
        Match* match = nullptr;  ///< Null once it has been.
        bool is_judged = false;  ///< In this round. What follows is valid only then.
        Trial trial;
        bool is_wanted = false;
    };

    void gather_leads(const History& history, std::size_t camera, Linker& linker, const Tracks& tracks);
    void choose_tries(const History& history, std::span<Linker> linkers, const Tracks& tracks);
    [[nodiscard]] Match propose(const History& history, const Lead& lead) const;
    void complete(const History& history, double rival_rank, Match& match) const;
    void judge(const History& history, std::size_t number, const Settings& settings, Tracks& tracks);
    [[nodiscard]] bool is_held(const Match& match) const;
    void hold(const Match& match);
    void choose_round(bool takes_all);
    void settle_round(Tracks& tracks);

    ShareOut share_out_;
    std::vector<Leads> leads_;
    std::array<double, 3> times_s_{};    ///< Of the leads' rays.
    std::vector<std::vector<Due>> due_;  ///< Of each camera.
    std::vector<Due> tries_;
    std::vector<Match> matches_;
    std::vector<Match> judged_;  ///< Those of a round, without the members that do not follow their paths.
    std::vector<Offer> offers_;  ///< The likeliest first.
    std::vector<Offer*> round_;
    /// For each camera's leads, the last pass over the offers in which one has held it.
    std::vector<std::vector<std::uint32_t>> held_in_;
    std::uint32_t pass_ = 0;
    // Of the last search.
    bool is_behind_ = false;
    std::size_t taken_ = 0;
    std::size_t skipped_ = 0;  ///< The moments since then.
    double period_s_ = 0;      ///< Of the slowest camera.
    float rig_miss_px_ = 0;
    Census census_;
    double last_s_ = 0;
};

}  // namespace vs
