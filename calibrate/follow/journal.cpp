#include "calibrate/follow/journal.hpp"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/geometry/turns.hpp"

namespace vs::follow {
namespace {

using Kind = RigChange::Kind;

constexpr std::size_t most_changes = 256;
/// Less than this does tracking no harm.
constexpr double least_px = 2, least_frames = 0.4, least_sway_px = 0.7;
constexpr double creep_interval_s = 10;
/// Gusts come and go, so it takes longer to be told that they are over.
constexpr double swaying_s = 3, calming_s = 30;

}  // namespace

void Journal::add(RigChange change) {
    std::vector<RigChange> all = changes_ ? *changes_ : std::vector<RigChange>();
    change.serial = all.empty() ? 1 : all.back().serial + 1;
    if (all.size() == most_changes) all.erase(all.begin());
    all.push_back(change);
    changes_ = std::make_shared<const std::vector<RigChange>>(std::move(all));
}

void Journal::note(RigChange change, const Camera& placed, double period_s, std::optional<Stance> before, Stance now,
                   const glm::dmat3& doubt) {
    Entry& entry = entries_[change.camera];
    if (change.kind == Kind::creep && std::abs(change.time_s - entry.told_s) < creep_interval_s) return;
    const glm::dvec3 turn = now.turn - before.value_or(entry.told).turn;
    const double delay_s = now.delay_s - before.value_or(entry.told).delay_s;
    if (change.kind != Kind::slip && slip_px(placed, turn) > std::max(least_px, 3 * slip_px(placed, doubt))) {
        change.turned_deg = glm::degrees(glm::length(turn));
        entry.told.turn += turn;
    }
    if (change.kind != Kind::knock && std::abs(delay_s) > least_frames * period_s) {
        change.delayed_s = delay_s;
        entry.told.delay_s += delay_s;
    }
    if (change.turned_deg == 0 && change.delayed_s == 0) return;
    entry.told_s = change.time_s;
    add(change);
}

void Journal::note_sway(double time_s, std::size_t camera, const Camera& placed, double swing) {
    Entry& entry = entries_[camera];
    const bool seems_to = swing * placed.lens.focal.x > (entry.is_swaying ? 0.5 : 1) * least_sway_px;
    if (seems_to == entry.is_swaying) return entry.other_since_s.reset();
    const double since_s = entry.other_since_s.emplace(entry.other_since_s.value_or(time_s));
    if (time_s - since_s < (seems_to ? swaying_s : calming_s)) return;
    add({0, since_s, camera, seems_to ? Kind::sway : Kind::calm, seems_to ? glm::degrees(swing) : 0});
    entry.is_swaying = seems_to;
    entry.other_since_s.reset();
}

}  // namespace vs::follow
