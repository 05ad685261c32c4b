// A thread takes one texel of a pane, one pixel of a lattice, or one cell of a picture. Most cells fall into the same
// few bins, so a block counts in shared memory first.
#include "core/stages/inspect.hpp"
#include "cuda/device/launch.cuh"
#include "cuda/stages.hpp"

namespace vs::cuda {
namespace {

__global__ void read_lattice(const __grid_constant__ Inspected camera, PixelLattice lattice, PixelReading* readings) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < lattice.size()) readings[index] = read_pixel(camera, lattice.at(index));
}

/// A block takes a copy, and a thread a word of it. The list and `to` are in the host's memory.
__global__ void __launch_bounds__(block_threads) gather_rows(const RowsCopy* copies, std::uint8_t* to) {
    __shared__ alignas(RowsCopy) char shared[sizeof(RowsCopy)];
    auto& copy = reinterpret_cast<RowsCopy&>(shared);
    if (threadIdx.x == 0) copy = copies[blockIdx.x];
    __syncthreads();
    const int bytes = copy.row_bytes * copy.rows;
    for (int first = 4 * threadIdx.x; first < bytes; first += 4 * block_threads) {
        unsigned word = 0;
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            const int at = min(first + i, bytes - 1);
            word |=
                static_cast<unsigned>(__ldg(row_of(copy.first, copy.pitch, at / copy.row_bytes) + at % copy.row_bytes))
                << (8 * i);
        }
        *reinterpret_cast<unsigned*>(to + copy.offset + first) = word;
    }
}

__global__ void __launch_bounds__(block_threads) tally_cells(const __grid_constant__ TallyJob job) {
    static_assert(Histogram::bins == block_threads);
    __shared__ std::uint32_t counts[ChangeTally::rows][Histogram::bins];
    for (int row = 0; row < ChangeTally::rows; ++row) counts[row][threadIdx.x] = 0;
    __syncthreads();
    const glm::ivec2 cells = job.cells();
    const int cell = blockIdx.x * block_threads + threadIdx.x;
    if (cell < cells.x * cells.y) {
        tally_cell(job, cell % cells.x, cell / cells.x,
                   [&](int row, int bin, std::uint32_t count) { atomicAdd(&counts[row][bin], count); });
    }
    __syncthreads();
    for (int row = 0; row < ChangeTally::rows; ++row) {
        if (counts[row][threadIdx.x] != 0) atomicAdd(&job.tally->counts[row][threadIdx.x], counts[row][threadIdx.x]);
    }
}

__global__ void __launch_bounds__(block_threads) paint_pane(const __grid_constant__ PaneJob job) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const Pane& pane = job.pane;
    if (x >= pane.size.x || y >= pane.size.y) return;
    surf2Dwrite(pane_texel(job, pixels_under(pane.map, job.camera.size(), x, y)), job.canvas.surface,
                (pane.corner.x + x) * 4, pane.corner.y + y);
}

class CudaInspect final : public InspectKernels {
public:
    explicit CudaInspect(Context& context) : context_(context) {}

    void read(const Inspected& camera, const PixelLattice& lattice, PixelReading* readings) override {
        read_lattice<<<divide_up(lattice.size(), block_threads), block_threads, 0, context_.queue().stream>>>(
            camera, lattice, readings);
        check_launch("read pixels");
    }

    const std::uint8_t* gather(std::span<const RowsCopy> copies, std::size_t bytes, Buffer& room) override {
        const Queue queue = context_.queue();
        if (room.bytes < copies.size_bytes() + bytes) room = allocate_pinned(2 * (copies.size_bytes() + bytes));
        std::copy(copies.begin(), copies.end(), room.as<RowsCopy>());
        std::uint8_t* gathered = room.as<std::uint8_t>() + copies.size_bytes();
        const Event done = make_event(cudaEventDisableTiming);
        gather_rows<<<copies.size(), block_threads, 0, queue.stream>>>(room.as<RowsCopy>(), gathered);
        check_launch("cut out parts of pictures");
        check(cudaEventRecord(done.get(), queue.stream), "record an event");
        check(cudaEventSynchronize(done.get()), "cut out parts of pictures");
        return gathered;
    }

    void tally(const TallyJob& job) override {
        const int blocks = divide_up(job.cells().x * job.cells().y, block_threads);
        tally_cells<<<blocks, block_threads, 0, context_.queue().stream>>>(job);
        check_launch("count a picture's changes");
    }

    void paint(const PaneJob& job) override {
        const dim3 blocks(divide_up(job.pane.size.x, warp_lanes), divide_up(job.pane.size.y, block_warps));
        paint_pane<<<blocks, dim3(warp_lanes, block_warps), 0, context_.queue().stream>>>(job);
        check_launch("paint a pane");
    }

private:
    Context& context_;
};

}  // namespace

std::shared_ptr<InspectKernels> make_inspect(Context& context) {
    return std::make_shared<CudaInspect>(context);
}

}  // namespace vs::cuda
