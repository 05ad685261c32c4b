#include "app/workspace.hpp"

#include <algorithm>
#include <numeric>

#include <imgui.h>

#include "app/inputs.hpp"
#include "core/error.hpp"
#include "io/exports.hpp"

namespace vs {
namespace {

// A wider range would show the faint rim of everything, and a lower top would burn out its core.
constexpr double automatic_contrast = 14;
constexpr double automatic_headroom = 1.25;

/// The value that all but the brightest few of the lit voxels are below; 0 if none is lit.
double bright_end(const Histogram& histogram) {
    double above = 0.003 * std::accumulate(histogram.counts.begin(), histogram.counts.end(), 0.0);
    for (int bin = Histogram::bins - 1; bin >= 0; --bin) {
        const double count = histogram.counts[static_cast<std::size_t>(bin)];
        if (count > above) return std::lerp(Histogram::edge(bin + 1), Histogram::edge(bin), above / count);
        above -= count;
    }
    return 0;
}

Path folder_of(const Scene& scene) {
    std::error_code ignored;
    return scene.file.empty() ? std::filesystem::current_path(ignored) : absolute(scene.file, ignored).parent_path();
}

void write_tracks(const Path& file, std::span<const TrackRecord> tracks) {
    std::vector<const TrackPoint*> points;
    for (const TrackRecord& track : tracks) {
        for (const TrackPoint& point : track.points()) points.push_back(&point);
    }
    std::ranges::stable_sort(points, {}, &TrackPoint::time_s);
    TracksCsv csv(file);
    for (const TrackPoint* point : points) csv.add(*point);
    csv.commit();
}

}  // namespace

void Workspace::receive(const Snapshot& latest) {
    snapshot = &latest;
    status = player.status();
    if (opening_ != latest.opening) {
        // A first frame shows nothing, as nothing has moved yet. The caller decides for the first scene.
        if (std::exchange(opening_, latest.opening) != 0) player.set_playing(true);
        masks = {};
        select_track(0);
        scene = saved = sent_ = *latest.scene;
        selected = 0;
        orbit = Orbit::suited_to(latest.cameras);
        look_through(std::nullopt);
        keep_framed = true;
        brightest_ = 0;
        std::erase_if(notices, [](const Notice& notice) { return notice.message.kind == Message::Kind::error; });
    }
    if (std::exchange(refusals_, latest.refusals) != latest.refusals) {
        const ViewSettings view = scene.settings.view;
        scene.settings = latest.scene->settings;
        scene.settings.view = view;
        scene.cameras = latest.scene->cameras;
        sent_ = scene;
    }
    if (std::exchange(tracks_epoch_, latest.tracks_epoch) != latest.tracks_epoch || track() == nullptr) select_track(0);
    if (std::exchange(serial_, latest.serial) != latest.serial) follow_histogram();
    for (Message& message : player.take_messages()) tell(message.kind, std::move(message.text));
    wanted_sides_.fill(Player::least_picture_side);
}

void Workspace::follow_histogram() {
    const double now = bright_end(snapshot->histogram);
    if (now == 0) return;
    // While playing it drifts, so that the colours do not flicker.
    const bool drifts = status.playing && brightest_ > now / 8 && brightest_ < now * 8;
    brightest_ = drifts ? brightest_ * std::pow(now / brightest_, 0.08) : now;
}

ViewSettings Workspace::view_settings() const {
    ViewSettings view = scene.settings.view;
    if (view.high == automatic)
        view.high = std::clamp(brightest_ > 0 ? automatic_headroom * brightest_ : 10, 1e-2, 6e4);
    if (view.low == automatic) view.low = view.high / automatic_contrast;
    view.high = std::max(view.high, 1.05 * view.low);
    return view;
}

void Workspace::send() {
    sent_.settings.view = scene.settings.view;  // only the renderer uses these
    if (scene.settings != sent_.settings || scene.cameras != sent_.cameras) {
        sent_ = scene;
        player.change(scene, opening_);
    }
    // New sizes mean new images, so a picture shrinks only when it is far larger than it is shown.
    for (std::size_t camera = 0; camera < sides_.size(); ++camera) {
        const int wanted = wanted_sides_[camera];
        if (wanted > sides_[camera] || 4 * wanted <= sides_[camera]) sides_[camera] = wanted;
    }
    player.set_picture_sides(sides_);
}

void Workspace::show_picture(std::size_t camera, float side_px) {
    constexpr int most = 8 * Player::least_picture_side;
    int& side = wanted_sides_[camera];
    while (static_cast<float>(side) < side_px && side < most) side *= 2;
}

void Workspace::tell(Message::Kind kind, std::string text) {
    constexpr std::size_t most = 4;
    constexpr std::array<double, 3> seconds_shown{3, 12, INFINITY};
    std::erase_if(notices, [&](const Notice& notice) { return notice.message.text == text; });
    if (notices.size() == most) notices.erase(notices.begin());
    notices.push_back({{kind, std::move(text)}, ImGui::GetTime() + seconds_shown[static_cast<std::size_t>(kind)]});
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

void Workspace::leave_scene(std::function<void()> work) {
    if (is_modified() && !scene.file.empty()) {
        after_leaving = std::move(work);
    } else {
        work();
    }
}

void Workspace::open(const Path& file) {
    attempt([&] {
        load_scene(file);  // a faulty file is refused before anything is asked; it is read again in case it is saved to
        leave_scene([this, file] { attempt([&] { player.open(load_scene(file)); }); });
    });
}

void Workspace::ask_to_open() {
    dialog.ask({"Open a scene", folder_of(scene) / "", ".toml", false, [this](const Path& file) { open(file); }});
}

void Workspace::save(bool rename, const std::function<void()>& then) {
    const auto write = [this, then](const Path& file) {
        const bool written = attempt([&] {
            Scene sources = scene;
            sources.file = scene.resolve(".") / "";
            refuse_to_overwrite(sources, file);
            scene = saved = save_scene(scene, file);
        });
        if (!written) return;
        tell(Message::Kind::note, "Saved " + file.string());
        if (then) then();
    };
    if (!rename && !scene.file.empty()) return write(Path(scene.file));
    dialog.ask({"Save the scene", folder_of(scene) / (scene.file.empty() ? "scene.toml" : scene.file.filename()),
                ".toml", true, write});
}

void Workspace::ask_for_screenshot() {
    const std::string name = fmt::format("{}-{:.2f}s.png", Path(scene.title()).stem().string(), snapshot->time_s);
    dialog.ask(
        {"Save a screenshot", folder_of(scene) / name, ".png", true, [this](const Path& file) { screenshot = file; }});
}

void Workspace::ask_to_export() {
    const auto write = [this](const Path& file) {
        attempt([&] {
            refuse_to_overwrite(scene, file);
            write_tracks(file, snapshot->tracks);
            const std::size_t count = snapshot->tracks.size();
            tell(Message::Kind::note,
                 fmt::format("Saved {} {} to {}", count, count == 1 ? "track" : "tracks", file.string()));
        });
    };
    dialog.ask({"Export the tracks", folder_of(scene) / "tracks.csv", ".csv", true, write});
}

const TrackRecord* Workspace::track() const {
    const auto found = std::ranges::find(snapshot->tracks, selected_track, &TrackRecord::id);
    return found == snapshot->tracks.end() ? nullptr : &*found;
}

void Workspace::select_track(int id) {
    selected_track = id;
    const TrackRecord* chosen = track();
    follows_track = reveals_track = chosen != nullptr;
    if (chosen == nullptr) return;
    tab = Tab::tracks;
    keep_framed = false;
    // Halfway, where it has both a trail and a way to go.
    if (!chosen->at(snapshot->time_s)) player.seek(chosen->points()[chosen->points().size() / 2].time_s);
}

std::string Workspace::describe_score(float score) const {
    return snapshot->scene->settings.projection.mode == ProjectionMode::faint ? fmt::format("{:.1f} sigmas", score)
                                                                              : fmt::format("score {:.4g}", score);
}

void Workspace::toggle_painting() {
    if (!through) look_through(selected);
    masks.is_open = !masks.is_open;
}

void Workspace::look_through(std::optional<std::size_t> camera) {
    masks.is_open = masks.is_open && camera;
    through = camera;
    selected = camera.value_or(selected);
    loupe = {};
}

}  // namespace vs
