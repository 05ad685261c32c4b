// One task draws the triangles of some rows of the mesh.
#include <algorithm>
#include <atomic>

#include "core/stages/terrain.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

void keep_highest(float& pixel, float value) {
    const std::atomic_ref<float> shared(pixel);
    float old = shared.load(std::memory_order_relaxed);
    while (!(old >= value) && !shared.compare_exchange_weak(old, value, std::memory_order_relaxed)) {
    }
}

class CpuTerrain final : public TerrainKernels {
public:
    void rasterise(const Mesh& mesh, const Raster& raster) override {
        std::fill_n(raster.values, raster.count(), float_of(uncovered_bits));
        for_each_index(std::max(mesh.size.y - 1, 0), 4, [&](int y) {
            for (int x = 0; x < 2 * (mesh.size.x - 1); ++x) {
                draw_triangle(Triangle(mesh, {x / 2, y}, x % 2, raster.size), raster.size.x,
                              [&](int index, float value) { keep_highest(raster.values[index], value); });
            }
        });
    }
};

}  // namespace

std::shared_ptr<TerrainKernels> make_terrain() {
    return std::make_shared<CpuTerrain>();
}

}  // namespace vs::cpu
