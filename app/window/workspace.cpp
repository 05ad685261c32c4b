#include "app/window/workspace.hpp"

#include <algorithm>

#include <imgui.h>

#include "core/results/layers.hpp"
#include "core/settings.hpp"
#include "render/view/view_range.hpp"
#include "scene/address.hpp"

namespace vs {

void Workspace::take_opened(const Moment& latest) {
    // A first frame shows nothing, as nothing has moved yet. The caller decides for the first scene.
    if (std::exchange(opening_, showing.opening) != 0) player.set_playing(true);
    masks = {};
    select_track(0);
    scene = sent_ = *latest.scene;
    awaited_.reset();
    awaited_selection_.reset();
    question.reset();
    corrector.cancel();
    corrector.options.from_s.reset();
    correction.reset();
    selected = 0;
    orbit = Orbit::suited_to(latest.rig.cameras);
    look_through(std::nullopt);
    keep_framed = true;
    brightest_ = 0;
    std::erase_if(notices, [](const Notice& notice) { return notice.message.kind == Message::Kind::error; });
    open_own_landmarks();
    // A new scene may open with cameras, which are not saved anywhere.
    saved_ = {scene.file.empty() && !is_demo() && !scene.is_only_volume() ? blank_scene() : scene, landmarks};
    history = History(saved_);
    preferences.note_recent(scene.file.empty() ? Path(scene.volume_source) : scene.file);
    had_sources_ = has_sources();
    const bool is_plan = scene.is_empty() || (!scene.cameras.empty() && !had_sources_);
    if (!latest.points.sensors.empty() || latest.terrain.ground) tab = Tab::world;
    if (scene.is_only_volume()) tab = Tab::settings;
    if (!is_plan) return;
    tab = Tab::plan;
    orbit.tilt_deg = -36;  // high enough to read a level slice
}

void Workspace::take_refusal(const Moment& latest) {
    const ViewSettings view = scene.settings->view;
    const std::string text = scene.text;
    scene = moved_scene(*latest.scene, scene.file);
    scene.settings->view = view;
    scene.text = text;
    sent_ = scene;
    awaited_.reset();
    awaited_selection_.reset();
    history.amend(document());
}

void Workspace::match_cameras(const Moment& latest) {
    const std::size_t count = latest.rig.cameras.size();
    if (scene.cameras.size() != count) {
        // A replacement that has been overtaken by another shows until that one comes.
        awaited_ = document();
        scene.cameras = latest.scene->cameras;
    }
    if (awaited_ && awaited_->scene.cameras.size() == count) {
        scene = std::move(awaited_->scene);
        landmarks = std::move(awaited_->landmarks);
        awaited_.reset();
        selected = std::exchange(awaited_selection_, std::nullopt).value_or(selected);
    }
    if (cameras.size() != count) look_through(std::nullopt);
    selected = std::min(selected, std::max<std::size_t>(count, 1) - 1);
    place_cameras();
}

void Workspace::receive(const Showing& newest) {
    showing = newest;
    const Moment& latest = *showing.moment;
    moment = &latest;
    status = player.status();
    if (opening_ != showing.opening) take_opened(latest);
    if (std::exchange(refusals_, showing.refusals) != showing.refusals) take_refusal(latest);
    match_cameras(latest);
    if (const bool had_sources = std::exchange(had_sources_, has_sources()); had_sources_ && !had_sources)
        player.set_playing(true);
    if (std::optional<Correction> outcome = is_waiting() ? std::nullopt : corrector.finish())
        correct(std::move(*outcome));
    problems = diagnostician_.examine(latest, showing.opening, ImGui::IsAnyItemActive());
    if (std::exchange(tracks_epoch_, latest.records_epoch) != latest.records_epoch || track() == nullptr)
        select_track(0);
    if (std::exchange(serial_, showing.serial) != showing.serial) follow_histogram();
    for (Message& message : player.take_messages()) tell(message.kind, std::move(message.text));
    wanted_sides_.fill(least_picture_side);
}

void Workspace::follow_histogram() {
    const double now = bright_end(moment->histogram);
    if (now == 0) return;
    // While playing it drifts, so that the colours do not flicker.
    const bool drifts = (status.playing || video) && brightest_ > now / 8 && brightest_ < now * 8;
    brightest_ = drifts ? brightest_ * std::pow(now / brightest_, 0.08) : now;
}

ViewSettings Workspace::view_settings() const {
    return with_range(scene.settings->view, brightest_);
}

void Workspace::send() {
    // A drag, a stroke or a typed value is one step.
    if (!ImGui::IsAnyItemActive()) history.note(document());
    const Scene& latest = awaited_ ? awaited_->scene : scene;
    sent_.settings->view = latest.settings->view;  // only the renderer uses these
    if (diff(sent_, latest).cost != Cost::none) {
        sent_ = latest;
        player.change(latest, opening_);
    }
    // New sizes mean new images, so a picture shrinks only when it is far larger than it is shown.
    for (std::size_t camera = 0; camera < sides_.size(); ++camera) {
        const int wanted = wanted_sides_[camera];
        if (wanted > sides_[camera] || 4 * wanted <= sides_[camera]) sides_[camera] = wanted;
    }
    player.set_picture_sides(sides_);
}

void Workspace::show_picture(std::size_t camera, float side_px) {
    constexpr int most = 8 * least_picture_side;
    int& side = wanted_sides_[camera];
    while (static_cast<float>(side) < side_px && side < most) side *= 2;
}

void Workspace::tell(Message::Kind kind, std::string text) {
    text = hide_passwords(text);
    constexpr std::size_t most = 4;
    constexpr std::array<double, 3> seconds_shown{2, 10, INFINITY};
    const double reading_s = static_cast<double>(text.size()) / 20;
    std::erase_if(notices, [&](const Notice& notice) { return notice.message.text == text; });
    if (notices.size() == most) notices.erase(notices.begin());
    notices.push_back(
        {{kind, std::move(text)}, ImGui::GetTime() + reading_s + seconds_shown[static_cast<std::size_t>(kind)]});
}

bool Workspace::attempt(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const std::runtime_error& error) {
        tell(Message::Kind::error, error.what());
        return false;
    }
}

void Workspace::replace(Document next, std::size_t selection) {
    if (next.scene.cameras.size() != scene.cameras.size()) {
        scene.file = next.scene.file;
        awaited_ = std::move(next);
        awaited_selection_ = selection;
        return;
    }
    awaited_.reset();
    awaited_selection_.reset();
    // In place, as a panel may be holding on to a camera.
    std::vector<SceneCamera> kept = std::move(scene.cameras);
    std::ranges::move(next.scene.cameras, kept.begin());
    scene = std::move(next.scene);
    scene.cameras = std::move(kept);
    landmarks = std::move(next.landmarks);
    if (selection < scene.cameras.size()) selected = selection;
}

void Workspace::undo() {
    if (ImGui::IsAnyItemActive()) return;
    history.note(document());
    replace(history.undo(), selected);
}

void Workspace::redo() {
    if (ImGui::IsAnyItemActive()) return;
    history.note(document());
    replace(history.redo(), selected);
}

bool Workspace::has_sources() const {
    return !moment->scene->clouds.empty() || std::ranges::any_of(moment->scene->cameras, has_source);
}

void Workspace::correct(Correction outcome) {
    correction = std::move(outcome);
    reveals_correction = true;
    const bool applies = correction->holds_in(scene, false);
    if (applies) correction->put_into(scene, true);
    if (correction->by_landmarks) return;
    if (applies) {
        player.set_playing(true);
        tell(Message::Kind::note, correction->result->changed
                                      ? "The cameras are corrected. Save the scene to keep that."
                                      : "The cameras agree already.");
    } else if (correction->result) {
        tell(Message::Kind::warning, "The cameras were edited meanwhile, so the correction waits under Align.");
    } else if (tab != Tab::align) {
        tell(Message::Kind::warning, "Self-correction changed nothing: " + correction->failure);
    }
}

void Workspace::show_section(Tab its_tab, const std::string& title) {
    tab = its_tab;
    std::erase(preferences.closed_sections, title);
}

void Workspace::place_cameras() {
    cameras = moment->rig.cameras;
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        if (scene.cameras[index].poses.empty()) cameras[index].pose = scene.cameras[index].pose;
    }
}

void Workspace::update_plan() {
    planner.update(scene, cameras, {preferences.target_m, preferences.sigma_px, scene.settings->projection.min_cameras},
                   ImGui::IsAnyItemActive(), moment->terrain.sights);
}

const TrackRecord* Workspace::track() const {
    const auto found = std::ranges::find(moment->records, selected_track, &TrackRecord::id);
    return found == moment->records.end() ? nullptr : &*found;
}

void Workspace::select_track(int id) {
    selected_track = id;
    const TrackRecord* chosen = track();
    follows_track = reveals_track = chosen != nullptr;
    if (chosen == nullptr) return;
    tab = Tab::tracks;
    keep_framed = false;
    // Halfway, where it has both a trail and a way to go.
    if (!chosen->at(moment->time_s)) player.seek(chosen->points()[chosen->points().size() / 2].time_s);
}

std::string Workspace::describe_score(float score) const {
    return moment->scene->settings->projection.mode == ProjectionMode::faint ? fmt::format("{:.1f} sigmas", score)
                                                                             : fmt::format("score {:.4g}", score);
}

void Workspace::toggle_painting() {
    if (scene.cameras.empty()) return;
    if (!through) look_through(selected);
    marking = false;
    masks.is_open = !masks.is_open;
}

void Workspace::look_through(std::optional<std::size_t> camera) {
    masks.is_open = masks.is_open && camera;
    marking = marking && camera;
    through = camera;
    selected = camera.value_or(selected);
    loupe = {};
}

}  // namespace vs
