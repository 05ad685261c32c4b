// One task takes a run of tile rows, and tries each pixel of the tiles that move as a seed.
#include <algorithm>
#include <bit>
#include <mutex>
#include <vector>

#include <glm/common.hpp>

#include "core/stages/blobs.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

struct OneThread {
    static constexpr int size = 1;
    static int rank() { return 0; }
    static auto sum(auto value) { return value; }
    static int most(int value) { return value; }
    template <class Visit>
    static void share_out(glm::ivec2 low, glm::ivec2 high, const Visit& visit) {
        for (int y = low.y; y < high.y; ++y) {
            for (int x = low.x; x < high.x; ++x) visit(x, y);
        }
    }

    /// False if it is outdone.
    static bool grow(const MotionCells& cells, Growth& growth) {
        std::array<std::uint32_t, 2 * growth_reach + 1> met{}, waiting{};
        std::uint32_t waiting_rows = met[growth_reach] = waiting[growth_reach] = 1U << growth_reach;
        while (waiting_rows != 0) {
            const int row = std::countr_zero(waiting_rows);
            const int column = std::countr_zero(waiting[row]);
            waiting[row] &= waiting[row] - 1;
            if (waiting[row] == 0) waiting_rows &= waiting_rows - 1;
            const glm::ivec2 off = glm::ivec2(column, row) - growth_reach;
            const int value = cells.at(growth.seed.x + off.x, growth.seed.y + off.y);
            if (value == 0) continue;
            if (outdoes(value, growth.top, off.x, off.y)) return false;
            growth.sums.add(value, off.x, off.y);
            if (value < growth.floor) continue;
            growth.low = glm::min(growth.low, off);
            growth.high = glm::max(growth.high, off);
            const bool is_at_edge = std::max(std::abs(off.x), std::abs(off.y)) == growth_reach;
            growth.is_open = growth.is_open || is_at_edge;
            if (is_at_edge) continue;
            for (int near = row - 1; near <= row + 1; ++near) {
                const std::uint32_t fresh = (7U << (column - 1)) & ~met[near];
                met[near] |= fresh;
                waiting[near] |= fresh;
                waiting_rows |= fresh != 0 ? 1U << near : 0;
            }
        }
        return true;
    }
};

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
            const glm::ivec2 pixel = tile * tile_side + glm::ivec2(index % tile_side, index / tile_side);
            if (is_maximum({map}, pixel) && find_small_blob<OneThread>(job, pixel, blob)) keep(blob);
        }
        if (is_maximum({map, 2}, tile) && find_large_blob<OneThread>(job, tile, blob)) keep(blob);
    }
}

class CpuSpots final : public SpotKernels {
public:
    void start(std::span<const SpotJob> jobs, const std::uint32_t* changed) override {
        std::copy_n(changed, max_cameras, found_.changed.begin());
        for_each_index(static_cast<int>(jobs.size()), 1, [&](std::size_t index) {
            const SpotJob& job = jobs[index];
            std::vector<Blob>& blobs = blobs_[index];
            blobs.clear();
            blobs.reserve(max_blobs);
            found_.blobs[index] = {};
            std::uint32_t& count = found_.counts[index];
            const glm::ivec2 tiles = job.map.tile_count;
            count = tiles.x * tiles.y > max_moving_tiles && count_moving_tiles(job.map) > max_moving_tiles
                        ? max_blobs + 1
                        : 0;
            if (count > 0) return;
            std::mutex mutex;
            for_each_index(tiles.y, 16, [&](int tile_y) {
                search_row(job, tile_y, [&](const Blob& blob) {
                    const std::scoped_lock lock(mutex);
                    if (count++ < max_blobs) blobs.push_back(blob);
                });
            });
            if (count > max_blobs) return;
            std::ranges::sort(blobs, {}, &Blob::rank);
            found_.blobs[index] = blobs;
        });
    }

    const Found& finish() override { return found_; }

private:
    std::array<std::vector<Blob>, max_cameras> blobs_;
    Found found_;
};

}  // namespace

std::shared_ptr<SpotKernels> make_spots() {
    return std::make_shared<CpuSpots>();
}

}  // namespace vs::cpu
