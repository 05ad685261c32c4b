// A thread copies 16 bytes, or what is left of them.
#include "cuda/launch.cuh"

namespace vs::cuda {
namespace {

__global__ void copy_words(const char* from, char* to, unsigned bytes) {
    const unsigned at = (blockIdx.x * block_threads + threadIdx.x) * sizeof(uint4);
    if (at + sizeof(uint4) <= bytes) {
        *reinterpret_cast<uint4*>(to + at) = *reinterpret_cast<const uint4*>(from + at);
    } else {
        for (unsigned index = at; index < bytes; ++index) to[index] = from[index];
    }
}

}  // namespace

void copy_bytes(Queue queue, const void* from, void* to, std::size_t bytes) {
    copy_words<<<divide_up(static_cast<int>(bytes), block_threads * sizeof(uint4)), block_threads, 0, queue.stream>>>(
        static_cast<const char*>(from), static_cast<char*>(to), static_cast<unsigned>(bytes));
    check_launch("copy memory");
}

}  // namespace vs::cuda
