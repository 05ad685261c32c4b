#include "track/tracker.hpp"

#include <algorithm>

#include "track/roster.hpp"

namespace vs {

Tracker::Tracker(std::size_t cameras, ShareOut share_out)
    : share_out_(share_out),
      history_(cameras),
      matcher_(Matcher(cameras, share_out)),
      roster_(Roster(share_out)),
      holds_(cameras) {
    for (std::size_t camera = 0; camera < cameras; ++camera) linkers_.emplace_back(camera, share_out);
}

Tracker::Tracker(const Tracker& other) = default;
Tracker& Tracker::operator=(const Tracker& other) = default;
Tracker::~Tracker() = default;

void Tracker::forget(std::uint64_t last_serial) {
    history_.clear();
    for (Linker& linker : linkers_) linker.clear();
    *matcher_ = Matcher(linkers_.size(), share_out_);
    roster_->forget(last_serial);
}

void Tracker::expect(double elapsed_s, std::vector<Prior>& priors, std::vector<Hold>& holds) const {
    if (!std::isfinite(elapsed_s)) return;
    std::size_t ends = 0;
    for (const Linker& linker : linkers_) ends += linker.ends().size();
    const auto list_holds = [&] {
        for_each_part(share_out_, linkers_.size(), ends / 8, [&](std::size_t camera) {
            holds_[camera].clear();
            linkers_[camera].add_holds(history_, clock_s_ + elapsed_s, holds_[camera]);
        });
    };
    at_once(share_out_, tracks().size(), list_holds, [&] { roster_->expect(clock_s_ + elapsed_s, priors); });
    for (const std::vector<Hold>& of_camera : holds_) holds.insert(holds.end(), of_camera.begin(), of_camera.end());
}

std::span<const Track> Tracker::tracks() const {
    return roster_->tracks();
}

std::span<const Detection> Tracker::detections() const {
    return roster_->detections();
}

const Dropped& Tracker::dropped() const {
    return roster_->dropped();
}

std::uint64_t Tracker::last_serial() const {
    return roster_->last_serial();
}

const Shot* Tracker::newest_shot(std::size_t camera) const {
    for (std::int64_t moment = history_.last(); moment >= history_.first(); --moment) {
        const Shot& shot = history_.shot(moment, camera);
        if (shot.is_new) return &shot;
        if (!shot.is_present) break;
    }
    return nullptr;
}

bool Tracker::is_cluttered(std::size_t camera) const {
    constexpr float most_confusion = 0.12F;
    return linkers_[camera].confusion() > most_confusion;
}

void Tracker::update(const Input& input, const Settings& settings, Hindsight& hindsight) {
    if (!std::isfinite(input.elapsed_s)) forget();
    clock_s_ += std::isfinite(input.elapsed_s) ? input.elapsed_s : longest_gap_s;
    history_.begin(clock_s_);
    std::size_t spots = input.coming_spots;
    for (const Exposure& exposure : input.exposures) spots += exposure.spots.size();
    for_each_part(share_out_, linkers_.size(), spots, [&](std::size_t camera) {
        const auto exposure = std::ranges::find(input.exposures, camera, &Exposure::camera);
        if (exposure != input.exposures.end()) {
            if (input.fill) input.fill(static_cast<std::size_t>(exposure - input.exposures.begin()));
            history_.take(*exposure);
        }
        linkers_[camera].link(history_);
    });
    roster_->follow(input, {&history_, linkers_, &settings, &hindsight});
    matcher_->search(history_, linkers_, roster_->rig_miss_px(), settings, *roster_);
    roster_->list();
}

}  // namespace vs
