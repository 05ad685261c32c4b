#pragma once

#include "engine/sensors/sensor.hpp"
#include "io/cloud/source.hpp"

namespace vs {

/// A lidar's sweeps, or one scan that is there at every moment.
class CloudSensor final : public Sensor {
public:
    /// Reads the first file, or throws an Error. `backend` must outlive it.
    CloudSensor(Backend& backend, const Scene& scene, std::size_t index);

    [[nodiscard]] bool is_sequence() const { return is_sequence_; }
    /// A single scan makes a moment only where nothing else does.
    void make_a_moment() { plays_ = true; }

    std::future<Aligner::Input> open(const Scene& scene, Opening& opening) override;
    void load(const Scene& scene, const Arrival& arrival, RigState& rig) override;
    void add_evidence(const Scene& scene, Pass pass, Evidence& evidence) override;

private:
    void take(const FramePtr& frame);

    Backend& backend_;
    std::size_t index_;
    std::unique_ptr<Source> source_;  ///< Until it is opened.
    bool is_sequence_, plays_;
    std::shared_ptr<const CloudFrame> frame_;  ///< The last, also while it is not present.
    bool is_present_ = false;
    Buffer store_;
};

}  // namespace vs
