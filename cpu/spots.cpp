// One task takes a run of tile rows, and tries each pixel of the tiles that move as a seed.
#include <algorithm>
#include <mutex>
#include <vector>

#include "core/stages/spots.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

int count_moving_tiles(const MotionMap& map) {
    int count = 0;
    for (int y = 0; y < map.tile_count.y; ++y) {
        for (int x = 0; x < map.tile_count.x; ++x) count += map.tile(x, y) != 0 ? 1 : 0;
    }
    return count;
}

template <class Keep>
void search_row(const SpotJob& job, int tile_y, const Keep& keep) {
    const MotionMap& map = job.map;
    if (map.sum({{0, tile_y}, {map.tile_count.x, tile_y + 1}}) == 0) return;
    for (glm::ivec2 tile(0, tile_y); tile.x < map.tile_count.x; ++tile.x) {
        if (map.tile(tile.x, tile.y) == 0) continue;
        Blob blob;
        for (int index = 0; index < square(tile_side); ++index) {
            if (find_small_blob(job, tile * tile_side + glm::ivec2(index % tile_side, index / tile_side), blob))
                keep(blob);
        }
        if (find_large_blob(job, tile, blob)) keep(blob);
    }
}

class CpuSpots final : public SpotKernels {
public:
    CpuSpots() { blobs_.reserve(max_blobs); }

    void start(std::span<const SpotJob> jobs, const std::uint32_t* changed) override {
        blobs_.clear();
        std::copy_n(changed, max_cameras, found_.changed.begin());
        std::mutex mutex;
        for_each_index(static_cast<int>(jobs.size()), 1, [&](int index) {
            const SpotJob& job = jobs[static_cast<std::size_t>(index)];
            std::uint32_t& count = found_.counts[static_cast<std::size_t>(index)];
            const glm::ivec2 tiles = job.map.tile_count;
            count = tiles.x * tiles.y > max_moving_tiles && count_moving_tiles(job.map) > max_moving_tiles
                        ? max_blobs + 1
                        : 0;
            if (count > 0) return;
            for_each_index(tiles.y, 16, [&](int tile_y) {
                search_row(job, tile_y, [&](Blob blob) {
                    blob.job = static_cast<std::uint8_t>(index);
                    const std::scoped_lock lock(mutex);
                    if (count++ < max_blobs) blobs_.push_back(blob);
                });
            });
        });
        found_.blobs = blobs_;
    }

    const Found& finish() override { return found_; }

private:
    std::vector<Blob> blobs_;
    Found found_;
};

}  // namespace

std::shared_ptr<SpotKernels> make_spots() {
    return std::make_shared<CpuSpots>();
}

}  // namespace vs::cpu
