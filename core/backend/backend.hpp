#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "core/backend/surfaces.hpp"
#include "core/stages/faint.hpp"
#include "core/stages/filter.hpp"
#include "core/stages/spots.hpp"
#include "core/stages/view.hpp"

namespace vs {

enum class Stage : std::uint8_t { upload, motion, project, filter, detect, paint };
inline constexpr std::size_t stage_count = 6;
inline constexpr std::array<const char*, stage_count> stage_names{"Upload", "Motion", "Project",
                                                                  "Filter", "Detect", "Paint"};

/// Memory where a backend's kernels run.
struct Buffer {
    std::unique_ptr<void, void (*)(void*)> memory{nullptr, nullptr};
    std::size_t bytes = 0;

    template <class T>
    [[nodiscard]] T* as() const {
        return static_cast<T*>(memory.get());
    }
};

struct Screening {
    float target_size = 0;  ///< The largest, in voxels.
    int min_cameras = 0;
};

class Inlet;
class WorldKernels;

/// Loops, memory and launch shapes for the maths in this folder. It keeps nothing about a scene: Processor does.
/// Calls take effect in order, and may return early unless they give a result. One thread uses it at a time.
class Backend {
public:
    virtual ~Backend() = default;

    /// Such as "CUDA on NVIDIA H100".
    [[nodiscard]] virtual std::string description() const = 0;
    /// Set if it can paint into the exported images of the Vulkan device with this UUID.
    [[nodiscard]] virtual std::optional<DeviceUuid> uuid() const = 0;

    [[nodiscard]] virtual std::size_t free_bytes() const = 0;
    /// Filled with zeros. Throws an Error when memory runs out.
    virtual Buffer allocate(std::size_t bytes) = 0;
    virtual void download(const void* from, std::span<std::byte> to) = 0;
    /// Returns `planes` as kernels can read them, using and growing `store` if that takes a copy.
    virtual Planes upload(const Planes& planes, Buffer& store) = 0;
    /// A faster way in for one camera's frames; null if kernels read the host's memory. Any thread may ask.
    [[nodiscard]] virtual std::shared_ptr<Inlet> open_inlet() const { return nullptr; }

    /// Marks pixels in the jobs' backgrounds, for the next find_motion() that learns.
    virtual void hold(std::span<const MotionJob> jobs, std::span<const Hold> holds) = 0;
    virtual void find_motion(MotionModel model, std::span<const MotionJob> jobs) = 0;
    virtual void project_consensus(std::span<const View> views, int min_cameras, const Volume& volume) = 0;
    /// `attenuation` is per voxel.
    virtual void project_rays(std::span<const View> views, float attenuation, const Volume& volume) = 0;
    /// Fills the views' matched and pooled evidence from the raw, and measures how loud each is.
    virtual void match_evidence(std::span<const FaintView> views, std::span<Loudness> loudness) = 0;
    virtual void project_faint(std::span<const FaintView> views, const FaintSearch& search, const Volume& volume) = 0;
    virtual void probe(std::span<const FaintView> views, std::span<const Probe> probes,
                       std::span<Posterior> posteriors) = 0;
    virtual void clear(const Volume& volume) = 0;
    virtual void blur(const Volume& from, const BlurPass& pass, const Volume& to) = 0;
    /// Lays `past`, times `keep`, under `present`. With `remember`, the result becomes `past` too.
    virtual void fade(const Volume& present, const Volume& past, float keep, bool remember) = 0;
    virtual Histogram histogram(const Volume& volume) = 0;
    /// Returns how many maxima are above `floor`, and stores as many as fit, in no order.
    virtual std::size_t find_peaks(const Volume& volume, float floor, std::span<Peak> peaks) = 0;
    /// May clear the flags of maxima whose spots cannot agree, to spare the host from examining them.
    virtual void screen_peaks(std::span<const View> /*views*/, std::span<const Peak> /*peaks*/, Screening /*screening*/,
                              std::span<bool> /*may_be_real*/) {}
    virtual void measure_spots(std::span<const View> views, std::span<const SpotQuery> queries,
                               std::span<Observation> spots) = 0;

    virtual std::unique_ptr<Surfaces> attach(const SurfaceSet& set) = 0;
    /// Host images are complete on return; exported ones when `order.painted` is signalled.
    virtual void paint(Surfaces& surfaces, const Volume& volume, std::span<const PaintJob> cameras,
                       PaintOrder order) = 0;

    /// The kernels for depth cameras, clouds and terrain.
    virtual WorldKernels& world() {
        throw std::logic_error("this backend has no kernels for depth, clouds or terrain");
    }

    virtual void begin_stage(Stage stage) = 0;
    virtual void end_stage(Stage stage) = 0;
    /// Milliseconds from the start of `first` to the end of `last`, when each last ran. Waits for them.
    virtual double elapsed_ms(Stage first, Stage last) = 0;
};

/// Times a stage, and names it for profilers.
class StageScope {
public:
    StageScope(Backend& backend, Stage stage) : backend_(backend), stage_(stage) { backend.begin_stage(stage); }
    ~StageScope() { backend_.end_stage(stage_); }
    StageScope(const StageScope&) = delete;
    StageScope& operator=(const StageScope&) = delete;

private:
    Backend& backend_;
    Stage stage_;
};

}  // namespace vs
