#include <chrono>

#include "bench/baseline/baseline.hpp"
#include "bench/baseline/textbook.hpp"
#include "bench/timing.hpp"

namespace vs::bench {
namespace {

template <class Work>
double time_ms(const Work& work) {
    return median_ms([&] {
        const auto start = std::chrono::steady_clock::now();
        work();
        return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    });
}

void cast_camera(const Footage& footage, std::size_t camera, Dense& volume) {
    const View view = footage.view(camera);
    const std::uint8_t* before = footage.pictures[0][camera].data();
    const std::uint8_t* now = footage.pictures[1][camera].data();
    for (int y = 0; y < view.lens.size.y; ++y) {
        for (int x = 0; x < view.lens.size.x; ++x) {
            const float change = textbook_change(*now++, *before++);
            if (change == 0) continue;
            textbook_ray(view, x, y, change, footage.attenuation, volume.size,
                         [&](std::size_t index, float amount) { volume.values[index] += amount; });
        }
    }
}

class CpuBaseline final : public Baseline {
public:
    double motion_ms(const Footage& footage) override {
        copies_ = footage.pictures;
        return time_ms([&] { copies_ = footage.pictures; });
    }
    Timed<Dense> rays(const Footage& footage) override {
        Dense volume(footage.grid.size);
        const double ms = time_ms([&] {
            std::fill(volume.values.begin(), volume.values.end(), 0.0F);
            for (std::size_t camera = 0; camera < footage.cameras.size(); ++camera) {
                cast_camera(footage, camera, volume);
            }
        });
        return {std::move(volume), ms};
    }
    Timed<Dense> blur(const Dense& volume, double sigma) override {
        const BlurPass kernel(sigma, 0);
        Dense blurred(volume.size);
        const double ms = time_ms([&] {
            for_each_voxel(volume.size, [&](glm::ivec3 voxel) {
                blurred.at(voxel) = textbook_blur(volume.values.data(), volume.size, voxel, kernel);
            });
        });
        return {std::move(blurred), ms};
    }
    Timed<std::size_t> count_peaks(const Dense& volume) override {
        std::size_t count = 0;
        const double ms = time_ms([&] {
            count = 0;
            for_each_voxel(volume.size, [&](glm::ivec3 voxel) {
                if (textbook_is_peak(volume.values.data(), volume.size, voxel)) ++count;
            });
        });
        return {count, ms};
    }
    Timed<Histogram> histogram(const Dense& volume) override {
        Histogram result;
        const double ms = time_ms([&] {
            result = {};
            for (const float value : volume.values) {
                if (value > 0) ++result.counts[static_cast<std::size_t>(Histogram::bin_of(value))];
            }
        });
        return {result, ms};
    }

private:
    decltype(Footage::pictures) copies_;  ///< A member, so that the compiler cannot drop the copy.
};

}  // namespace

std::unique_ptr<Baseline> make_cpu_baseline() {
    return std::make_unique<CpuBaseline>();
}

}  // namespace vs::bench
