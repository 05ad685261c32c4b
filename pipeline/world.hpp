#pragma once

#include "core/world/depth_detector.hpp"
#include "pipeline/aligner.hpp"
#include "pipeline/ground.hpp"
#include "pipeline/sensors.hpp"
#include "pipeline/snapshot.hpp"
#include "pipeline/world_state.hpp"
#include "render/shared_images.hpp"

namespace vs {

/// The most points that are drawn or accumulated. Of more, each cloud gives an even sample.
inline constexpr std::uint32_t max_shown_points = 16'000'000;

/// What depth cameras, moving cameras, clouds and terrain add to a Playback. A scene without them costs nothing.
class World final : public Contributor {
public:
    /// Opens the clouds and the terrain. Where the scene leaves the volume open, fits it to their first frames.
    World(Backend& backend, Scene& scene, const Warn& warn);

    /// Appends a lane for each cloud to the cameras'. Once.
    void add_lanes(const Scene& scene, std::vector<Aligner::Input>& inputs);
    /// What may fail of taking on a changed scene. It must have the same sources.
    void prepare(const Scene& scene) { ground_.read(scene); }
    /// Takes on that scene, and joins the processor. Moving cameras get their present poses.
    void apply(std::shared_ptr<const Scene> scene, std::span<Camera> cameras, Processor& processor);
    /// Takes the aligner's present moment.
    void load(const Aligner& aligner, std::span<Camera> cameras, Processor& processor);
    /// The frames of the cameras that take part in the projection. Valid until the next call.
    std::span<const FramePtr> without_depth(std::span<const FramePtr> frames);
    void forget() { sensors_.forget(); }

    /// Null for none.
    [[nodiscard]] const PlacedTerrain* terrain() const { return ground_.terrain().get(); }
    /// Null for a scene with neither sensors nor terrain.
    std::shared_ptr<const WorldState> describe();
    /// Gives each depth camera the share of its pixels that move within the volume.
    void count_motion(std::span<CameraState> states) const;
    const std::vector<ImageLayout::Extra>& extras();
    /// Into those extras, before the processor paints the same surfaces.
    void paint(Surfaces& surfaces, PaintOrder order);

    void find_motion(Pass pass) override;
    void light(const Volume& volume) override;
    std::span<const Detection> join(std::span<const Detection> detections) override;
    void finish(const Volume& volume) override;

private:
    void fit_volume(Scene& scene);
    void place(std::span<Camera> cameras, Processor& processor);
    void fuse(const Scene& scene, std::uint32_t most, glm::dvec3 origin);
    void fuse_for_view();
    /// Finds `extent_` and the depth cameras' ranges from a sample of the points, which lie near `origin`.
    void take_stock(const Scene& scene, glm::dvec3 origin);

    Backend& backend_;
    std::shared_ptr<const Scene> scene_;
    Sensors sensors_;
    Ground ground_;
    std::vector<std::unique_ptr<Source>> cloud_sources_;
    std::vector<bool> is_sequence_;
    std::vector<std::optional<Pose>> poses_;
    std::vector<double> lags_s_;
    std::vector<FramePtr> plain_frames_;
    bool has_poses_ = false;

    Fuser moving_, shown_;
    std::vector<PlacedCloud> clouds_;
    std::vector<ViewPoint> points_;
    DepthDetector detector_;
    bool is_fused_ = false, has_changed_ = false;
    std::optional<Box> extent_;
    std::vector<WorldState::DepthView> depth_views_;
    std::vector<ImageLayout::Extra> extras_;
    std::vector<RgbdJob> jobs_;
    Buffer ramp_;
};

/// Whether other depth, poses or clouds are read, which is beyond World::apply().
bool alters_world_sources(const Scene& before, const Scene& after);
/// Whether a change of these can alter what is detected.
bool alters_world_tracks(const Scene& before, const Scene& after);

}  // namespace vs
