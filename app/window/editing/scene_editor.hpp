#pragma once

#include "app/window/editing/history.hpp"

namespace vs {

class Player;
struct Moment;

/// A new scene, without cameras.
Scene blank_scene();

/// The document that is being edited, with its undo steps, kept in step with the player. Panels edit scene() freely,
/// and send() passes the changes on. Only replace() adds or removes cameras, so that scene() always has as many as the
/// moment that is shown, which may be none.
class SceneEditor {
public:
    [[nodiscard]] Scene& scene() { return scene_; }
    [[nodiscard]] const Scene& scene() const { return scene_; }
    [[nodiscard]] std::vector<Landmark>& landmarks() { return landmarks_; }
    [[nodiscard]] const std::vector<Landmark>& landmarks() const { return landmarks_; }
    /// The moment's, at the poses in scene(), which they follow without delay.
    [[nodiscard]] const std::vector<Camera>& cameras() const { return cameras_; }
    /// The camera that the panels edit.
    [[nodiscard]] std::size_t selected() const { return selected_; }
    void select(std::size_t camera) { selected_ = camera; }
    /// How far east of true north the user's compass points. It is kept from one camera to the next, but not saved.
    [[nodiscard]] double& declination_deg() { return declination_deg_; }
    [[nodiscard]] bool is_demo() const { return scene_.file.empty() && !scene_.text.empty(); }

    /// With a replacement that is still on its way.
    [[nodiscard]] Document document() const;
    /// With another number of cameras, it shows once the player has taken it on.
    void replace(Document next, std::size_t selection);
    /// Until then, edits to scene() are lost.
    [[nodiscard]] bool is_waiting() const { return awaited_.has_value(); }

    [[nodiscard]] const UndoHistory& history() const { return history_; }
    void undo();
    void redo();
    /// Undoing goes back as far as `first`.
    void start_history(Document first);
    /// `saved` is the document's scene as it now stands in its file.
    void take_saved(Scene saved);

    // At the start of a frame.
    void take_opened(const Scene& opened);
    /// Takes back the change that the player refused.
    void take_refusal(const Moment& latest);
    /// Shows a replacement whose cameras have come.
    void match_cameras(const Moment& latest);
    /// Renews cameras().
    void place_cameras(const Moment& latest);
    /// At its end. `opening` is that of the moment.
    void send(Player& player, std::uint64_t opening);

private:
    Scene scene_;
    std::vector<Landmark> landmarks_;
    std::vector<Camera> cameras_;
    std::size_t selected_ = 0;
    double declination_deg_ = 0;
    UndoHistory history_;
    std::optional<Document> awaited_;
    std::optional<std::size_t> awaited_selection_;
    Scene sent_;
};

}  // namespace vs
