#include "track/matcher.hpp"

#include <algorithm>
#include <bit>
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
/// A try looks up no more pairs than this, or its cost would grow with the square of the cameras.
constexpr std::size_t most_lookups = 48;
/// A try, and laying a lead out, cost about as much as following this many spots.
constexpr std::size_t spots_a_try = 50, spots_a_lead = 8;
/// Trails that are due wait for a later moment once so many pairs have been compared.
constexpr std::size_t most_pairs = 4'000'000;
/// Laying a crowd's leads out costs as much as the tries of a moment. So where they would wait for so many moments
/// anyway, and few tries succeed, the search skips all but one of those, and makes their tries in that.
constexpr std::size_t moments_at_once = 3;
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

Trial trial_of(const Match& match, Trial::Outcome outcome) {
    Trial trial{outcome};
    for (const Lead* lead : match.leads()) {
        if (lead != nullptr) trial.cameras.set(lead->camera);
    }
    return trial;
}

/// Those that have grown most since they were due go first. Among equals, no camera and no part of a picture does.
std::uint64_t turn_of(const Lead& lead, std::int64_t moment) {
    const float share = static_cast<float>(lead.end->due) / static_cast<float>(lead.hits);
    const auto lot = static_cast<std::uint32_t>((lead.last.index + moment) * max_cameras + lead.camera) * 0x9E3779B1U;
    return std::uint64_t{std::bit_cast<std::uint32_t>(share)} << 32U | lot;
}

template <class Item>
void keep_first(std::vector<Item>& items, std::size_t count) {
    if (items.size() <= count) return;
    std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(count), {}, &Item::first);
    items.resize(count);
}

}  // namespace

void Matcher::gather_leads(const History& history, std::size_t camera, Linker& linker, const Tracks& tracks) {
    const double now_s = times_s_[0];
    std::vector<Lead>& leads = leads_[camera].all;
    leads.clear();
    std::size_t due = 0;
    for (TrailEnd& end : linker.ends()) {
        const int log = std::exchange(end.log, -1);
        if (end.hits < fewest_hits || end.misses > 1 || end.partness > most_partness) continue;
        const Spot& spot = history.spot(camera, end.last);
        if (spot.owner != 0 && !tracks.is_adrift(spot.owner)) continue;
        const Shot& shot = history.shot(end.last.moment, camera);
        const double last_s = shot.exposed_s(spot.seen.pixel);
        const auto ahead_s = static_cast<float>(now_s - last_s);
        // The history may start within a gap of the trail.
        const bool is_whole = end.first_s >= history.time_s(history.first());
        const double first_s = is_whole ? end.first_s + (shot.exposed_s(end.origin) - shot.time_s)
                                        : history.time_s(history.first()) + Linker::longest_wait * period_s_;
        const auto kind = Census::Kind::of(glm::length(end.headway), end.hits, end.company < 0.5F);
        census_.count(camera, kind);
        const bool is_due = end.hits >= end.due && end.misses == 0 && end.has_moved();
        due += is_due ? 1 : 0;
        end.log = log;
        leads.push_back({camera,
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
                         &end});
    }
    due_[camera].resize(due);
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
    std::size_t all = 0, due = 0, pairs = 0;
    for (const Leads& leads : leads_) all += leads.all.size();
    for (std::size_t camera = 0; camera < leads_.size(); ++camera) {
        due += due_[camera].size();
        pairs += due_[camera].size() * (all - leads_[camera].all.size());
    }
    if (due == 0) return;
    const std::size_t allowed = most_pairs * (1 + skipped_);
    const std::size_t most = pairs <= allowed ? due : 1 + (due - 1) * allowed / pairs;
    is_behind_ = pairs > allowed + moments_at_once * most_pairs;
    for_each_part(share_out_, linkers.size(), spots_a_lead * all, [&](std::size_t camera) {
        leads_[camera].prepare(history, times_s_, share_out_);
        held_in_[camera].assign(leads_[camera].all.size(), 0);
        due_[camera].clear();
        for (const Lead& lead : leads_[camera].all) {
            if (lead.is_due) due_[camera].emplace_back(turn_of(lead, history.last()), &lead);
        }
        keep_first(due_[camera], most);
    });
    pass_ = 0;
    for (const std::vector<Due>& of_camera : due_) tries_.insert(tries_.end(), of_camera.begin(), of_camera.end());
    keep_first(tries_, most);
}

/// Places a pair of leads, and adds to it the lead that goes along in each other camera. It gives up on a pair that
/// is no better than `rival_rank` once several cameras have nothing there. If others have, those are tried as partners.
void Matcher::complete(const History& history, double rival_rank, Match& match) const {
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
    const auto most_empty = static_cast<int>(4 + leads_.size() / 16);
    for (std::size_t turn = 1, index = second.camera; turn < leads_.size(); ++turn) {
        if (match.count == 2 && match.looking - 2 >= most_empty && match.rank >= rival_rank) return;
        index = index + 1 < leads_.size() ? index + 1 : 0;
        const Shot& shot = history.shot(history.last(), index);
        if (index == first.camera || !shot.is_present) continue;
        const Camera& camera = shot.camera;
        const std::optional<glm::vec2> pixel = camera.project(places[0]);
        if (!pixel || !shot.sees(places[0], *pixel)) continue;
        ++match.looking;
        const Lead* best = nullptr;
        float least = 0;
        leads_[index].grid().visit(*pixel, widest_miss_px(camera.lens, first.blur_px), [&](int place, glm::vec2 off) {
            const Lead& lead = leads_[index].all[static_cast<std::size_t>(place)];
            const std::size_t age = std::min(known, lead.known) - 1;
            const glm::vec3 way =
                glm::normalize(places[0] - camera.pose.position) - glm::normalize(places[age] - camera.pose.position);
            const float focal = camera.lens.focal.x;
            const std::optional<float> steadiness = log_steadiness(
                focal * glm::length(lead.rays[0] - lead.rays[age] - way), focal * glm::length(way), lead.radius_px);
            if (!steadiness) return;
            const float room = std::numbers::pi_v<float> * (glm::dot(off, off) + square(rig_miss_px_ + 0.3F));
            const float rank =
                std::log(room * leads_[index].grid().density(*pixel, camera.lens.size)) + 2 * *steadiness;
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
    Match match{{&lead}};  // it is large, so one serves every pair
    for (std::size_t turn = 0, lookups = 0; turn < leads_.size() && lookups < most_lookups; ++turn) {
        // Each try starts with another camera, in case one makes a poor pair.
        const std::size_t index = (turn + static_cast<std::size_t>(history.last())) % leads_.size();
        if (index == lead.camera || leads_[index].all.empty()) continue;
        const Camera& camera = camera_of(history, leads_[index].all[0]);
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
        leads_[index].visit_plane(across[0], widest, [&](const Lead& other, float miss) {
            const std::size_t age = std::min(lead.known, other.known) - 1;
            const float motion = std::max(focal * glm::distance(other.rays[0], other.rays[age]),
                                          own.lens.focal.x * glm::distance(lead.rays[0], lead.rays[age]));
            const std::optional<float> steadiness =
                log_steadiness(std::abs(miss - glm::dot(across[age], other.rays[age])), motion, lead.radius_px);
            if (!steadiness || glm::length(glm::cross(lead.rays[0], other.rays[0])) * focal < least_parallax_px) return;
            partners[count] = {std::log((std::abs(miss) + rig_miss_px_ + 0.3F) / widest) + *steadiness, &other};
            std::rotate(std::upper_bound(partners.begin(), partners.begin() + count, partners[count]),
                        partners.begin() + count, partners.begin() + count + 1);
            count = std::min(count + 1, most_partners);
        });
        lookups += count;
        for (const auto& [rank, other] : std::span(partners).first(count)) {
            match.members[1] = other;
            match.count = 2;
            match.rank = rank;
            complete(history, best.rank, match);
            if (match.rank < best.rank) best = match;
        }
        // With so many cameras behind it, other pairs would only find the same match.
        constexpr std::size_t plenty = 4;
        if (best.count >= plenty && best.rank < -20) break;
    }
    return best;
}

/// Finds what chance makes of an offer of this round, and whether the tracks want it. It changes nothing else.
void Matcher::judge(const History& history, std::size_t number, const Settings& settings, Tracks& tracks) {
    Offer& offer = *round_[number];
    Match& match = judged_[number] = *offer.match;
    const Lead& lead = *match.members[0];
    offer.is_wanted = false;
    // As logarithms: for a new target, and for one that is expected.
    const double wanted = census_.log_wanted(lead.kind, settings.projection.false_alarms);
    const double enough = std::max(wanted, log_expected + log_expected_a_second * tracks.lost_for_s(match));
    const std::optional<Agreement> agreement =
        Chance(history, leads_, census_, rig_miss_px_).judge(std::span(match.members).first(match.count), enough);
    drop_gone(match);
    offer.trial = trial_of(match, Trial::Outcome::could_be_chance);
    if (!agreement) return;
    // Something may hide it from a camera, but that is less likely than not.
    constexpr int most_doubts = 4;
    const double log_chance =
        agreement->log_chance + std::min(match.looking - static_cast<int>(match.count), most_doubts);
    const bool gets_far = lead.travel_px > 10 + 6 * lead.radius_px || match.count >= 3;
    const int patience = settings.targets.patience;
    match.agreement = *agreement;
    match.is_new = log_chance < wanted && agreement->hits >= (gets_far ? std::max(patience / 2, 3) : patience);
    if (log_chance < wanted) offer.trial.outcome = match.is_new ? Trial::Outcome::refused : Trial::Outcome::too_brief;
    offer.is_wanted = log_chance < enough && tracks.weigh(number, match);
}

/// Whether a likelier match that is still open has one of its members.
bool Matcher::is_held(const Match& match) const {
    return std::ranges::any_of(match.leads(), [&](const Lead* lead) {
        return held_in_[lead->camera][static_cast<std::size_t>(lead - leads_[lead->camera].all.data())] == pass_;
    });
}

void Matcher::hold(const Match& match) {
    for (const Lead* lead : match.leads())
        held_in_[lead->camera][static_cast<std::size_t>(lead - leads_[lead->camera].all.data())] = pass_;
}

/// Each camera proposes the same target, and the likeliest of those matches is mostly taken. So the others wait.
void Matcher::choose_round(bool takes_all) {
    std::erase_if(offers_, [](const Offer& offer) {
        return offer.match == nullptr || offer.match->members[0]->is_taken || offer.match->members[1]->is_taken;
    });
    ++pass_;
    round_.clear();
    for (Offer& offer : offers_) {
        drop_gone(*offer.match);
        offer.is_judged = takes_all || !is_held(*offer.match);
        if (offer.is_judged) round_.push_back(&offer);
        if (!takes_all) hold(*offer.match);
    }
    judged_.resize(std::max(judged_.size(), round_.size()));
}

/// An offer stays open if a likelier one has taken a part of it, or may yet do so.
void Matcher::settle_round(Tracks& tracks) {
    ++pass_;
    std::size_t judged = 0;
    for (Offer& offer : offers_) {
        const Match& match = *offer.match;
        const std::size_t number = offer.is_judged ? judged++ : 0;
        if (match.members[0]->is_taken || match.members[1]->is_taken) continue;
        const bool is_whole = offer.is_judged && std::ranges::none_of(match.leads(), &Lead::is_taken);
        if (!is_whole || (offer.is_wanted && (is_held(match) || !tracks.take(number, judged_[number])))) {
            hold(match);
            continue;
        }
        offer.match = nullptr;
        if (offer.is_wanted) offer.trial.outcome = Trial::Outcome::untried;
        match.members[0]->end->trial = offer.trial;
        if (!offer.is_wanted) continue;
        ++taken_;
        if (judged_[number].is_new) census_.note_target();
        for (const Lead* member : judged_[number].leads()) leads_[member->camera].take(*member);
    }
}

void Matcher::search(const History& history, std::span<Linker> linkers, float rig_miss_px, const Settings& settings,
                     Tracks& tracks) {
    constexpr std::size_t tries_a_success = 8;
    if (is_behind_ && tries_a_success * taken_ < tries_.size() && skipped_ + 1 < moments_at_once) {
        ++skipped_;
        return;
    }
    is_behind_ = false;
    taken_ = 0;
    rig_miss_px_ = rig_miss_px;
    const double now_s = history.time_s(history.last());
    census_.pass(std::min(now_s - std::exchange(last_s_, now_s), 1.0));
    tries_.clear();
    if (leads_.size() >= 2) choose_tries(history, linkers, tracks);
    skipped_ = 0;
    for (const auto& [turn, lead] : tries_) {
        constexpr int longest_rest = 12;
        const int rest = clamped(lead->hits / 4, 1, longest_rest);
        lead->end->due = lead->hits + rest;
        // Only a trail that has doubled its length is a new try.
        const double novelty = static_cast<double>(rest) / std::min(lead->hits, 100) / std::numbers::ln2;
        census_.note_tries(lead->kind, novelty * static_cast<double>(leads_.size() - 1));
        lead->end->trial = {Trial::Outcome::unmatched};
    }
    matches_.resize(std::max(matches_.size(), tries_.size()));
    offers_.resize(tries_.size());
    for_each_part(share_out_, tries_.size(), tries_.size() * spots_a_try, [&](std::size_t index) {
        const Lead& lead = *tries_[index].second;
        Match& match = matches_[index] = propose(history, lead);
        offers_[index] = {{match.rank, lead.camera, lead.last.index}, match.count > 0 ? &match : nullptr};
    });
    std::erase_if(offers_, [](const Offer& offer) { return offer.match == nullptr; });
    std::ranges::sort(offers_, {}, &Offer::order);

    // The offers of a round are judged together, as things stood at its start. Its likeliest is always settled.
    for (bool takes_all = false; !offers_.empty(); takes_all = !takes_all) {
        choose_round(takes_all);
        tracks.expect_offers(round_.size());
        for_each_part(share_out_, round_.size(), round_.size() * 2 * spots_a_try,
                      [&](std::size_t number) { judge(history, number, settings, tracks); });
        settle_round(tracks);
    }
}

}  // namespace vs
