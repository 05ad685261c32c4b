#pragma once

#include "engine/sensors/sensor.hpp"

namespace vs {

/// All the sensors of a scene: its cameras, and then its clouds. The aligner's lanes are in the same order.
class Sensors {
public:
    /// Whether a cloud that is a single file stays for every moment, or is one frame like any other.
    enum class Scans : std::uint8_t { stay, pass };

    /// Reads each cloud's first file, or throws an Error. `backend` must outlive it.
    Sensors(Backend& backend, const Scene& scene, const Warn& warn, Scans scans = Scans::stay);

    [[nodiscard]] Sensor& operator[](std::size_t index) { return *all_[index]; }
    /// Side by side, and once.
    std::vector<Aligner::Input> open(const Scene& scene, Opening opening);
    /// Takes the aligner's present moment.
    void load(const Scene& scene, const Aligner& aligner, RigState& rig);
    void jump();
    void forget();
    /// Replaces what `evidence` holds.
    void gather(const Scene& scene, Pass pass, Evidence& evidence);
    void describe(Moment& moment) const;

private:
    std::vector<std::unique_ptr<Sensor>> all_;
};

}  // namespace vs
