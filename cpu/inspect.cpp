// One task takes rows of a pane's texels, or of a picture's cells.
#include <algorithm>
#include <mutex>

#include "core/stages/inspect.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

void paint_rows(const PaneJob& job, int begin, int end) {
    const Pane& pane = job.pane;
    const auto box_at = [&](int x, int y) { return pixels_under(pane.map, job.camera.size(), x, y); };
    for (int y = begin; y < end; ++y) {
        std::uint32_t* texels =
            row_of(static_cast<std::uint32_t*>(job.canvas.host), job.canvas.size.x, pane.corner.y + y) + pane.corner.x;
        // A magnified pixel is worked out once.
        if (y > begin && box_at(0, y) == box_at(0, y - 1)) {
            std::copy_n(texels - job.canvas.size.x, pane.size.x, texels);
            continue;
        }
        PixelBox last;
        for (int x = 0; x < pane.size.x; ++x) {
            const PixelBox box = box_at(x, y);
            texels[x] = box == last ? texels[x - 1] : pane_texel(job, box);
            last = box;
        }
    }
}

class CpuInspect final : public InspectKernels {
public:
    void read(const Inspected& camera, const PixelLattice& lattice, PixelReading* readings) override {
        for_each_index(lattice.size(), 1024,
                       [&](int index) { readings[index] = read_pixel(camera, lattice.at(index)); });
    }

    const std::uint8_t* gather(std::span<const RowsCopy> copies, std::size_t bytes, Buffer& room) override {
        if (room.bytes < bytes) room = {{::operator new(bytes), [](void* block) { ::operator delete(block); }}, bytes};
        for (const RowsCopy& copy : copies) {
            for (int y = 0; y < copy.rows; ++y)
                std::copy_n(row_of(copy.first, copy.pitch, y), copy.row_bytes,
                            row_of(room.as<std::uint8_t>() + copy.offset, copy.row_bytes, y));
        }
        return room.as<std::uint8_t>();
    }

    void tally(const TallyJob& job) override {
        std::mutex mutex;
        run_ranges(job.cells().y, 16, [&](int begin, int end) {
            ChangeTally own;
            for (int y = begin; y < end; ++y) {
                for (int x = 0; x < job.cells().x; ++x)
                    tally_cell(job, x, y,
                               [&](int row, int bin, std::uint32_t count) { own.counts[row][bin] += count; });
            }
            const std::lock_guard lock(mutex);
            for (int row = 0; row < ChangeTally::rows; ++row) {
                for (int bin = 0; bin < Histogram::bins; ++bin) job.tally->counts[row][bin] += own.counts[row][bin];
            }
        });
    }

    void paint(const PaneJob& job) override {
        run_ranges(job.pane.size.y, 32, [&](int begin, int end) { paint_rows(job, begin, end); });
    }
};

}  // namespace

std::shared_ptr<InspectKernels> make_inspect() {
    return std::make_shared<CpuInspect>();
}

}  // namespace vs::cpu
