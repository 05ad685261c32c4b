#pragma once

#include "core/settings_fwd.hpp"
#include "track/chance.hpp"
#include "track/linker.hpp"
#include "track/share_out.hpp"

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

    /// What it needs to know of the tracks. It asks from several threads at once, and offers from one.
    class Tracks {
    public:
        virtual ~Tracks() = default;
        /// Whether the owner of a spot has lost its place, and so may take a match.
        [[nodiscard]] virtual bool is_adrift(std::uint32_t owner) const = 0;
        /// For how long a track that is expected there has lost its place; infinite if there is none.
        [[nodiscard]] virtual double lost_for_s(const Match& match) const = 0;
        /// Returns whether it has taken the match.
        virtual bool take(const Match& match) = 0;
    };

    Matcher(std::size_t cameras, ShareOut share_out)
        : share_out_(share_out), leads_(cameras), grids_(cameras), census_(cameras) {}

    /// Offers `tracks` the matches at the history's last moment, the likeliest first.
    void search(const History& history, std::span<Linker> linkers, float rig_miss_px, const Settings& settings,
                Tracks& tracks);

private:
    /// What chance makes of a match, while no other is taken.
    struct Verdict {
        Match match;  ///< Without members if its first two are taken.
        std::optional<Agreement> agreement;
        double wanted = 0, enough = 0;  ///< As logarithms: for a new target, and for one that is expected.
    };

    void gather_leads(const History& history, std::size_t camera, Linker& linker, const Tracks& tracks);
    void choose_tries(const History& history, std::span<Linker> linkers, const Tracks& tracks);
    [[nodiscard]] Match propose(const History& history, const Lead& lead) const;
    void complete(const History& history, Match& match) const;
    [[nodiscard]] Verdict judge(const History& history, const Match& match, const Settings& settings,
                                const Tracks& tracks) const;
    bool offer(Verdict& verdict, const Settings& settings, Tracks& tracks);

    ShareOut share_out_;
    std::vector<std::vector<Lead>> leads_;
    std::vector<PixelGrid> grids_;
    std::array<double, 3> times_s_{};  ///< Of the leads' rays.
    std::vector<const Lead*> tries_;
    std::vector<Match> matches_;
    std::vector<Verdict> verdicts_;
    double period_s_ = 0;  ///< Of the slowest camera.
    float rig_miss_px_ = 0;
    Census census_;
    double last_s_ = 0;
};

}  // namespace vs
