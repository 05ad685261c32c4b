#include "app/window/reviewing/analyser.hpp"

#include <utility>

#include "app/window/controls/notices.hpp"
#include "app/window/controls/widgets.hpp"
#include "app/window/editing/scene_editor.hpp"
#include "app/window/reviewing/track_list.hpp"
#include "engine/player.hpp"
#include "store/file/writer_lock.hpp"
#include "store/reviews.hpp"

namespace vs {

void Analyser::start() {
    if (analysis_) return;
    player_.yield_store();
    status_ = {};
    first_share_ = 0;
    const TrackStore* store = list_.store();
    analysis_ = std::make_unique<Analysis>(editor_.document().scene, backend,
                                           store != nullptr ? std::optional(store->file()) : std::nullopt);
}

void Analyser::stop() {
    if (analysis_) analysis_->stop();
}

std::optional<double> Analyser::seconds_left() const {
    constexpr double least_s = 3;
    const double taken_s = ImGui::GetTime() - first_s_;
    if (first_share_ == 0 || taken_s < least_s || share() <= first_share_) return std::nullopt;
    return taken_s * (1 - share()) / (share() - first_share_);
}

bool Analyser::has_news() const {
    if (!analysis_) return passages_.is_running();
    const Analysis::Status now = analysis_->status();
    return passages_.is_running() || !now.is_running || now.store != status_.store || now.share >= share() + 0.005;
}

void Analyser::follow_analysis() {
    const Analysis::Status before = std::exchange(status_, analysis_->status());
    for (const std::string& warning : std::span(status_.warnings).subspan(before.warnings.size()))
        notices_.warn(warning);
    if (status_.store != before.store) {
        list_.use_store(status_.store);
        list_.choose(TrackList::Source::stored);
    }
    if (first_share_ == 0) {
        first_share_ = share();
        first_s_ = ImGui::GetTime();
    }
    if (status_.is_running) return;
    analysis_.reset();
    list_.refresh();
    if (!status_.fault.empty()) return notices_.report_error("The analysis has stopped: " + status_.fault);
    if (share() < 1 || list_.store() == nullptr) return;
    notices_.note(fmt::format("The whole recording has {}, in {}",
                              ui::count_of(static_cast<std::size_t>(list_.facts().counts.tracks), "track"),
                              status_.store.string()));
    notices_.attempt([&] {
        if (const auto waiting = static_cast<std::size_t>(Reviews(*list_.store()).waiting()); waiting > 0) {
            notices_.warn(fmt::format("For {}, the track was not found again. A later analysis may find it.",
                                      ui::count_of(waiting, "review")));
        }
    });
}

void Analyser::match_zones() {
    const std::vector<Zone>& zones = editor_.scene().zones;
    are_zones_locked_ = false;
    if (list_.store() == nullptr || passages_.is_running() || ImGui::IsAnyItemActive()) return;
    const Path& file = list_.store()->file();
    const TrackList::Facts& facts = list_.facts();
    const bool are_matched = facts.zones == (list_.is_opened() ? zones : with_own_zones(zones, facts.own_zones));
    if (are_matched || (file == tried_file_ && zones == tried_zones_)) return;
    are_zones_locked_ = list_.is_opened() && !analysis_ && WriterLock::is_held(file);
    if (are_zones_locked_) return;
    tried_file_ = file;
    tried_zones_ = zones;
    const auto whose = list_.is_opened() ? TrackStore::ZonesOf::store : TrackStore::ZonesOf::scene;
    passages_.start([this, file, zones, whose](const Job::Progress& /*progress*/) -> Job::Ending {
        TrackStore(file).set_zones(zones, whose);
        return [this] {
            tried_file_.clear();
            list_.refresh();
        };
    });
}

void Analyser::update() {
    if (analysis_) follow_analysis();
    passages_.update(notices_);
    match_zones();
}

}  // namespace vs
