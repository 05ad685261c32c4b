// A thread takes one pixel or one voxel, in memory order, and adds to shared results with global atomics.
#include "bench/baseline/baseline.hpp"
#include "bench/baseline/textbook.hpp"
#include "bench/timing.hpp"
#include "cuda/device/runtime.hpp"

namespace vs::bench {
namespace {

using cuda::check;

constexpr int threads = 256;

__device__ glm::ivec3 thread_place() {
    return glm::ivec3(blockIdx.x * threads + threadIdx.x, blockIdx.y, blockIdx.z);
}

dim3 blocks_for(glm::ivec3 size) {
    return dim3(divide_up(size.x, threads), size.y, size.z);
}

__global__ void textbook_difference(const float* now, const float* before, glm::ivec3 size, float* changes) {
    const std::size_t index = dense_index(size, thread_place());
    if (within(size, thread_place())) changes[index] = textbook_change(now[index], before[index]);
}

__global__ void textbook_cast(View view, const float* changes, float attenuation, glm::ivec3 size, float* values) {
    const glm::ivec3 pixel = thread_place();
    const float change = pixel.x < view.lens.size.x ? changes[pixel.y * view.lens.size.x + pixel.x] : 0;
    if (change == 0) return;
    textbook_ray(view, pixel.x, pixel.y, change, attenuation, size,
                 [&](std::size_t index, float amount) { atomicAdd(values + index, amount); });
}

__global__ void textbook_smooth(const float* from, glm::ivec3 size, const __grid_constant__ BlurPass kernel,
                                float* to) {
    const glm::ivec3 voxel = thread_place();
    if (within(size, voxel)) to[dense_index(size, voxel)] = textbook_blur(from, size, voxel, kernel);
}

__global__ void textbook_peaks(const float* values, glm::ivec3 size, unsigned* count) {
    if (within(size, thread_place()) && textbook_is_peak(values, size, thread_place())) atomicAdd(count, 1);
}

__global__ void textbook_histogram(const float* values, glm::ivec3 size, unsigned* counts) {
    const float value = within(size, thread_place()) ? values[dense_index(size, thread_place())] : 0;
    if (value > 0) atomicAdd(counts + Histogram::bin_of(value), 1);
}

template <class Item>
class DeviceArray {
public:
    explicit DeviceArray(std::size_t count) : bytes_(count * sizeof(Item)) {
        Item* items = nullptr;
        check(cudaMalloc(&items, bytes_), "allocate memory for the baseline");
        items_.reset(items);
    }
    explicit DeviceArray(const std::vector<Item>& from) : DeviceArray(from.size()) {
        check(cudaMemcpy(get(), from.data(), bytes_, cudaMemcpyHostToDevice), "upload the baseline's input");
    }
    [[nodiscard]] Item* get() const { return items_.get(); }
    void clear() const { check(cudaMemsetAsync(get(), 0, bytes_), "clear the baseline's result"); }
    void read(Item* to) const { check(cudaMemcpy(to, get(), bytes_, cudaMemcpyDeviceToHost), "run the baseline"); }

private:
    std::size_t bytes_;
    cuda::Owned<Item*, cudaFree> items_;
};

/// Both moments as floats, and room for one camera's changes.
class FloatFrames {
public:
    explicit FloatFrames(const Footage& footage)
        : size_(footage.cameras[0].lens.size, 1), changes_(footage.pictures[0][0].size()) {
        std::vector<float> floats;
        for (std::size_t moment = 0; moment < 2; ++moment) {
            for (const std::vector<std::uint8_t>& picture : footage.pictures[moment]) {
                floats.assign(picture.begin(), picture.end());
                frames_[moment].emplace_back(floats);
            }
        }
    }
    [[nodiscard]] dim3 blocks() const { return blocks_for(size_); }
    const float* find_changes(std::size_t camera) const {
        textbook_difference<<<blocks(), threads>>>(frames_[1][camera].get(), frames_[0][camera].get(), size_,
                                                   changes_.get());
        return changes_.get();
    }

private:
    glm::ivec3 size_;
    std::array<std::vector<DeviceArray<float>>, 2> frames_;
    DeviceArray<float> changes_;
};

template <class Work>
double time_ms(const Work& work) {
    const cuda::Event start = cuda::make_event();
    const cuda::Event end = cuda::make_event();
    return median_ms([&] {
        check(cudaEventRecord(start.get()), "record an event");
        work();
        check(cudaGetLastError(), "start the baseline");
        check(cudaEventRecord(end.get()), "record an event");
        check(cudaEventSynchronize(end.get()), "run the baseline");
        float elapsed = 0;
        check(cudaEventElapsedTime(&elapsed, start.get(), end.get()), "time the baseline");
        return elapsed;
    });
}

class CudaBaseline final : public Baseline {
public:
    double motion_ms(const Footage& footage) override {
        const FloatFrames frames(footage);
        return time_ms([&] {
            for (std::size_t camera = 0; camera < footage.cameras.size(); ++camera) frames.find_changes(camera);
        });
    }
    Timed<Dense> rays(const Footage& footage) override {
        const FloatFrames frames(footage);
        Dense volume(footage.grid.size);
        const DeviceArray<float> values(volume.values.size());
        const double ms = time_ms([&] {
            values.clear();
            for (std::size_t camera = 0; camera < footage.cameras.size(); ++camera) {
                const float* changes = frames.find_changes(camera);
                textbook_cast<<<frames.blocks(), threads>>>(footage.view(camera), changes, footage.attenuation,
                                                            volume.size, values.get());
            }
        });
        values.read(volume.values.data());
        return {std::move(volume), ms};
    }
    Timed<Dense> blur(const Dense& volume, double sigma) override {
        const DeviceArray from(volume.values);
        const DeviceArray<float> to(volume.values.size());
        const BlurPass kernel(sigma, 0);
        const double ms = time_ms(
            [&] { textbook_smooth<<<blocks_for(volume.size), threads>>>(from.get(), volume.size, kernel, to.get()); });
        Dense blurred(volume.size);
        to.read(blurred.values.data());
        return {std::move(blurred), ms};
    }
    Timed<std::size_t> count_peaks(const Dense& volume) override {
        const DeviceArray values(volume.values);
        const DeviceArray<unsigned> counter(1);
        const double ms = time_ms([&] {
            counter.clear();
            textbook_peaks<<<blocks_for(volume.size), threads>>>(values.get(), volume.size, counter.get());
        });
        unsigned count = 0;
        counter.read(&count);
        return {count, ms};
    }
    Timed<Histogram> histogram(const Dense& volume) override {
        const DeviceArray values(volume.values);
        const DeviceArray<unsigned> counts(Histogram::bins);
        const double ms = time_ms([&] {
            counts.clear();
            textbook_histogram<<<blocks_for(volume.size), threads>>>(values.get(), volume.size, counts.get());
        });
        Histogram result;
        counts.read(result.counts.data());
        return {result, ms};
    }
};

}  // namespace

std::unique_ptr<Baseline> make_cuda_baseline(int device) {
    check(cudaSetDevice(device), "select the device");
    return std::make_unique<CudaBaseline>();
}

double bare_copy_ms(std::size_t bytes, std::size_t count) {
    char* host = nullptr;
    check(cudaMallocHost(&host, bytes * count), "pin memory for the baseline");
    const cuda::Owned<char*, cudaFreeHost> owner(host);
    const DeviceArray<char> device(bytes * count);
    return time_ms([&] {
        for (std::size_t at = 0; at < bytes * count; at += bytes)
            check(cudaMemcpyAsync(device.get() + at, host + at, bytes, cudaMemcpyHostToDevice), "copy a frame");
    });
}

}  // namespace vs::bench
