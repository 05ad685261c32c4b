#include "track/matcher.hpp"

#include <numbers>
#include <tuple>
#include <utility>

#include <glm/geometric.hpp>

#include "core/settings.hpp"
#include "track/triangulation.hpp"

namespace vs {
namespace {

/// Of a trail's partners in one camera, this many of the likeliest are looked up in the other cameras.
constexpr std::size_t most_partners = 4;
/// Trails that are due wait for a later moment once so many pairs have been compared.
constexpr std::size_t most_pairs = 4'000'000;
/// The chance that is enough where a known target is expected, since a mistake then starts no track. It falls with
/// each second for which that has been lost.
constexpr double log_expected = -4, log_expected_a_second = -3;
/// Rays that part by fewer pixels cannot tell a distance.
constexpr double least_parallax_px = 1.5;

const Camera& camera_of(const History& history, const Lead& lead) {
    return history.shot(lead.last.moment, lead.camera).camera;
}

Sighting sighting_of(const History& history, const Lead& lead, std::size_t age) {
    return {camera_of(history, lead).pose.position, lead.rays[age]};
}

/// Roughly the logarithm of the share of trails that would keep their miss as steady, or nothing if it is not steady.
std::optional<float> log_steadiness(float drift_px, float motion_px, float radius_px) {
    constexpr float noise_px = 0.3F;
    if (drift_px > 1.5F + 0.3F * motion_px + 0.5F * radius_px) return std::nullopt;
    return std::log(std::min((drift_px + noise_px) / (motion_px + noise_px), 1.0F));
}

void drop_gone(Match& match) {
    const auto is_gone = [](const Lead* lead) { return lead == nullptr || lead->is_taken; };
    match.count = static_cast<std::size_t>(
        std::remove_if(match.members.begin(), match.members.begin() + match.count, is_gone) - match.members.begin());
}

/// For the trail that was tried.
void note_trial(const Match& match, Trial::Outcome outcome) {
    Trial trial{outcome};
    for (const Lead* lead : match.leads()) {
        if (lead != nullptr) trial.cameras.set(lead->camera);
    }
    if (match.members[0] != nullptr) *match.members[0]->trial = trial;
}

}  // namespace

void Matcher::gather_leads(const History& history, std::size_t camera, Linker& linker, const Tracks& tracks) {
    const double now_s = times_s_[0];
    leads_[camera].clear();
    for (TrailEnd& end : linker.ends()) {
        if (end.hits < fewest_hits || end.misses > 1 || end.partness > most_partness) continue;
        const Spot& spot = history.spot(camera, end.last);
        if (spot.owner != 0 && !tracks.is_adrift(spot.owner)) continue;
        const Shot& shot = history.shot(end.last.moment, camera);
        const double last_s = shot.exposed_s(spot.seen.pixel);
        const auto ahead_s = static_cast<float>(now_s - last_s);
        // The history may start within a gap of the trail.
        const bool is_whole = end.first_s > history.time_s(history.first());
        const double first_s = is_whole ? end.first_s + (shot.exposed_s(end.origin) - shot.time_s)
                                        : history.time_s(history.first()) + 4 * period_s_;
        const auto kind = Census::Kind::of(glm::length(end.headway), end.hits, end.company < 0.5F);
        census_.count(camera, kind);
        const bool is_due = end.hits >= end.due && end.misses == 0 && end.has_moved();
        leads_[camera].push_back({camera,
                                  end.last,
                                  spot.seen.pixel + spot.velocity * ahead_s,
                                  {},
                                  0,
                                  std::sqrt(end.noise2),
                                  end.radius_px,
                                  end.radius_px + 0.5F * glm::length(end.step),
                                  end.travel_px,
                                  end.hits,
                                  first_s,
                                  last_s,
                                  (end.hits - 1) / (last_s - end.first_s),
                                  kind,
                                  is_due,
                                  false,
                                  spot.owner,
                                  &end.due,
                                  &end.trial});
    }
}

/// Lists the trails that are due. If those are too many, it takes the ones that have grown most since they were due.
void Matcher::choose_tries(const History& history, std::span<Linker> linkers, const Tracks& tracks) {
    const double now_s = history.time_s(history.last());
    period_s_ = std::ranges::max_element(linkers, {}, &Linker::period_s)->period_s();
    times_s_ = {now_s, now_s - 3 * period_s_, now_s - 12 * period_s_};
    std::size_t ends = 0;
    for (Linker& linker : linkers) ends += linker.ends().size();
    for_each_part(share_out_, linkers.size(), ends,
                  [&](std::size_t camera) { gather_leads(history, camera, linkers[camera], tracks); });
    if (std::ranges::none_of(leads_, [](const auto& leads) { return std::ranges::any_of(leads, &Lead::is_due); }))
        return;
    for_each_part(share_out_, linkers.size(), ends, [&](std::size_t camera) {
        std::vector<Lead>& leads = leads_[camera];
        for (Lead& lead : leads) lead.known = trace(history, camera, lead.last, times_s_, lead.rays);
        std::erase_if(leads, [](const Lead& lead) { return lead.known < 2; });
        grids_[camera].build(leads.size(), [&](std::size_t index) { return leads[index].pixel; });
    });

    std::size_t all = 0;
    for (const std::vector<Lead>& leads : leads_) all += leads.size();
    const auto pairs_of = [&](const Lead& lead) { return all - leads_[lead.camera].size(); };
    std::size_t pairs = 0;
    for (const std::vector<Lead>& leads : leads_) {
        for (const Lead& lead : leads) {
            if (lead.is_due) pairs += pairs_of(*tries_.emplace_back(&lead));
        }
    }
    if (pairs <= most_pairs) return;
    // Among equals, no camera and no part of a picture goes first.
    const auto turn = [&](const Lead* lead) {
        const std::uint32_t lot = static_cast<std::uint32_t>(lead->last.index + history.last()) * 0x9E3779B1U;
        return std::tuple(static_cast<float>(*lead->due) / static_cast<float>(lead->hits), lot, lead->camera);
    };
    const auto end = tries_.begin() + static_cast<std::ptrdiff_t>(1 + (tries_.size() - 1) * most_pairs / pairs);
    std::ranges::partial_sort(tries_, end, {}, turn);
    tries_.erase(end, tries_.end());
}

/// Places a pair of leads, and adds to it the lead that goes along in each other camera.
void Matcher::complete(const History& history, Match& match) const {
    const Lead& first = *match.members[0];
    const Lead& second = *match.members[1];
    std::array<glm::dvec3, 3> places{};
    const std::size_t known = std::min(first.known, second.known);
    for (std::size_t age = 0; age < known; ++age) {
        const std::optional<glm::dvec3> place =
            crossing_of(sighting_of(history, first, age), sighting_of(history, second, age));
        if (!place) {
            match.rank = INFINITY;
            return;
        }
        places[age] = *place;
    }
    match.position = places[0];
    match.velocity = (places[0] - places[1]) / (times_s_[0] - times_s_[1]);
    match.looking = 2;
    for (std::size_t index = 0; index < leads_.size(); ++index) {
        const Shot& shot = history.shot(history.last(), index);
        if (index == first.camera || index == second.camera || !shot.is_present) continue;
        const Camera& camera = shot.camera;
        const std::optional<glm::vec2> pixel = camera.project(places[0]);
        if (!pixel || !shot.sees(places[0], *pixel)) continue;
        ++match.looking;
        const Lead* best = nullptr;
        float least = 0;
        grids_[index].visit(*pixel, widest_miss_px(camera.lens, first.blur_px), [&](int place, glm::vec2 off) {
            const Lead& lead = leads_[index][static_cast<std::size_t>(place)];
            const std::size_t age = std::min(known, lead.known) - 1;
            const glm::vec3 way =
                glm::normalize(places[0] - camera.pose.position) - glm::normalize(places[age] - camera.pose.position);
            const float focal = camera.lens.focal.x;
            const std::optional<float> steadiness = log_steadiness(
                focal * glm::length(lead.rays[0] - lead.rays[age] - way), focal * glm::length(way), lead.radius_px);
            if (!steadiness) return;
            const float room = std::numbers::pi_v<float> * (glm::dot(off, off) + square(rig_miss_px_ + 0.3F));
            const float rank = std::log(room * grids_[index].density(*pixel, camera.lens.size)) + 2 * *steadiness;
            if (rank < least) std::tie(least, best) = std::pair(rank, &lead);
        });
        if (best != nullptr) match.members[match.count++] = best;
        match.rank += least;
    }
}

/// The likeliest match of a lead. It has no members if there is none.
Match Matcher::propose(const History& history, const Lead& lead) const {
    const Camera& own = camera_of(history, lead);
    Match best{.rank = INFINITY};
    for (std::size_t turn = 0; turn < leads_.size(); ++turn) {
        // Each try starts with another camera, in case one makes a poor pair.
        const std::size_t index = (turn + static_cast<std::size_t>(history.last())) % leads_.size();
        if (index == lead.camera || leads_[index].empty()) continue;
        const Camera& camera = camera_of(history, leads_[index][0]);
        const float focal = camera.lens.focal.x;
        const glm::vec3 base = glm::normalize(camera.pose.position - own.pose.position);
        // Near the line between the cameras, a ray's plane is anyone's guess.
        constexpr float least_sine = 0.05F;
        if (!(glm::length(glm::cross(lead.rays[0], base)) > least_sine)) continue;
        std::array<glm::vec3, 3> across{};
        for (std::size_t age = 0; age < lead.known; ++age)
            across[age] = focal * glm::normalize(glm::cross(lead.rays[age], base));
        const float widest = widest_miss_px(camera.lens, lead.blur_px);
        std::array<std::pair<float, const Lead*>, most_partners + 1> partners{};
        std::size_t count = 0;
        for (const Lead& other : leads_[index]) {
            const float miss = glm::dot(across[0], other.rays[0]);
            if (std::abs(miss) > widest) continue;
            const std::size_t age = std::min(lead.known, other.known) - 1;
            const float motion = std::max(focal * glm::distance(other.rays[0], other.rays[age]),
                                          own.lens.focal.x * glm::distance(lead.rays[0], lead.rays[age]));
            const std::optional<float> steadiness =
                log_steadiness(std::abs(miss - glm::dot(across[age], other.rays[age])), motion, lead.radius_px);
            if (!steadiness || glm::length(glm::cross(lead.rays[0], other.rays[0])) * focal < least_parallax_px)
                continue;
            partners[count] = {std::log((std::abs(miss) + rig_miss_px_ + 0.3F) / widest) + *steadiness, &other};
            std::rotate(std::upper_bound(partners.begin(), partners.begin() + count, partners[count]),
                        partners.begin() + count, partners.begin() + count + 1);
            count = std::min(count + 1, most_partners);
        }
        for (const auto& [rank, other] : std::span(partners).first(count)) {
            Match match{{&lead, other}, 2, {}, {}, rank};
            complete(history, match);
            if (match.rank < best.rank) best = match;
        }
        // With so many cameras behind it, other pairs would only find the same match.
        constexpr std::size_t plenty = 4;
        if (best.count >= plenty && best.rank < -20) break;
    }
    return best;
}

Matcher::Verdict Matcher::judge(const History& history, const Match& match, const Settings& settings,
                                const Tracks& tracks) const {
    if (match.members[0]->is_taken || match.members[1]->is_taken) return {};
    Verdict verdict{match};
    Match& judged = verdict.match;
    drop_gone(judged);
    verdict.wanted = census_.log_wanted(match.members[0]->kind, settings.projection.false_alarms);
    verdict.enough = std::max(verdict.wanted, log_expected + log_expected_a_second * tracks.lost_for_s(judged));
    verdict.agreement = Chance(history, leads_, census_, rig_miss_px_)
                            .judge(std::span(judged.members).first(judged.count), verdict.enough);
    return verdict;
}

/// Returns whether the tracks have taken it.
bool Matcher::offer(Verdict& verdict, const Settings& settings, Tracks& tracks) {
    auto& [match, agreement, wanted, enough] = verdict;
    if (!agreement) {
        note_trial(match, Trial::Outcome::could_be_chance);
        return false;
    }
    drop_gone(match);
    // Something may hide it from a camera, but that is less likely than not.
    constexpr int most_doubts = 4;
    const double log_chance =
        agreement->log_chance + std::min(match.looking - static_cast<int>(match.count), most_doubts);
    const Lead& lead = *match.members[0];
    const bool gets_far = lead.travel_px > 10 + 6 * lead.radius_px || match.count >= 3;
    const int patience = settings.targets.patience;
    match.agreement = *agreement;
    match.is_new = log_chance < wanted && agreement->hits >= (gets_far ? std::max(patience / 2, 3) : patience);
    note_trial(match, log_chance >= wanted ? Trial::Outcome::could_be_chance
                                           : (match.is_new ? Trial::Outcome::refused : Trial::Outcome::too_brief));
    if (log_chance >= enough || !tracks.take(match)) return false;
    note_trial(match, Trial::Outcome::untried);
    if (match.is_new) census_.note_target();
    for (const Lead* member : match.leads())
        leads_[member->camera][static_cast<std::size_t>(member - leads_[member->camera].data())].is_taken = true;
    return true;
}

void Matcher::search(const History& history, std::span<Linker> linkers, float rig_miss_px, const Settings& settings,
                     Tracks& tracks) {
    // A try costs about as much as following this many spots.
    constexpr std::size_t spots_a_try = 50;
    rig_miss_px_ = rig_miss_px;
    const double now_s = history.time_s(history.last());
    census_.pass(std::min(now_s - std::exchange(last_s_, now_s), 1.0));
    tries_.clear();
    if (leads_.size() >= 2) choose_tries(history, linkers, tracks);
    for (const Lead* lead : tries_) {
        constexpr int longest_rest = 12;
        *lead->due = lead->hits + clamped(lead->hits / 4, 1, longest_rest);
        // Only a trail that has doubled its length is a new try.
        const double novelty =
            static_cast<double>(*lead->due - lead->hits) / std::min(lead->hits, 100) / std::numbers::ln2;
        census_.note_tries(lead->kind, novelty * static_cast<double>(leads_.size() - 1));
        *lead->trial = {Trial::Outcome::unmatched};
    }
    matches_.resize(tries_.size());
    for_each_part(share_out_, tries_.size(), tries_.size() * spots_a_try,
                  [&](std::size_t index) { matches_[index] = propose(history, *tries_[index]); });
    std::erase_if(matches_, [](const Match& match) { return match.count == 0; });
    std::ranges::sort(matches_, {}, [](const Match& match) {
        return std::tuple(match.rank, match.members[0]->camera, match.members[0]->last.index);
    });

    // A match that is taken changes the verdicts on all after it. So they are judged together only as far ahead as none
    // has been taken, which gives what judging them one by one would.
    constexpr std::size_t most_ahead = 256;
    for (std::size_t next = 0, refused = 0; next < matches_.size();) {
        verdicts_.resize(std::min({share_out_ != nullptr ? 1 + refused / 2 : 1, most_ahead, matches_.size() - next}));
        for_each_part(share_out_, verdicts_.size(), verdicts_.size() * spots_a_try, [&](std::size_t index) {
            verdicts_[index] = judge(history, matches_[next + index], settings, tracks);
        });
        for (Verdict& verdict : verdicts_) {
            ++next;
            refused = offer(verdict, settings, tracks) ? 0 : refused + 1;
            if (refused == 0) break;
        }
    }
}

}  // namespace vs
