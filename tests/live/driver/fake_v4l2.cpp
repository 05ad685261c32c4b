// Preloaded, this answers for a V4L2 driver at /dev/video-fake: YUYV at 20 frames a second, in any size. It stalls
// after FAKE_V4L2_FRAMES frames, until it is opened again. One thread at a time may use it.
#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <string_view>
#include <vector>

namespace {

constexpr unsigned buffer_count = 32;
constexpr unsigned buffer_bytes = 1U << 20U;
constexpr std::int64_t period_us = 50'000;

std::atomic<ino_t> device = 0;
bool blocks = false;
unsigned picture_bytes = 0, sent = 0;
std::int64_t start_us = 0;

std::int64_t now_us() {
    return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

ino_t inode_of(int descriptor) {
    struct stat status {};
    return fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

int dequeue(int descriptor, v4l2_buffer& buffer) {
    const std::int64_t taken_us = start_us + sent * period_us;
    while (now_us() < taken_us || sent >= std::strtoul(std::getenv("FAKE_V4L2_FRAMES"), nullptr, 10)) {
        if (!blocks) return EAGAIN;
        usleep(1000);
    }
    std::vector<unsigned char> picture(picture_bytes, 128);
    for (std::size_t at = 0; at < picture.size(); at += 2) picture[at] = static_cast<unsigned char>(16 + sent % 200);
    buffer.index = sent++ % buffer_count;
    buffer.bytesused = picture_bytes;
    buffer.timestamp = {taken_us / 1'000'000, taken_us % 1'000'000};
    return pwrite(descriptor, picture.data(), picture.size(), buffer.index * buffer_bytes) < 0 ? errno : 0;
}

/// 0, or an errno.
int answer(int descriptor, unsigned request, void* argument) {
    switch (request) {
        case VIDIOC_QUERYCAP:
            static_cast<v4l2_capability*>(argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
            return 0;
        case VIDIOC_S_FMT: {
            v4l2_pix_format& format = static_cast<v4l2_format*>(argument)->fmt.pix;
            format.pixelformat = V4L2_PIX_FMT_YUYV;
            picture_bytes = 2 * format.width * format.height;
            return 0;
        }
        case VIDIOC_G_PARM:
            static_cast<v4l2_streamparm*>(argument)->parm.capture.timeperframe = {1, 20};
            return 0;
        case VIDIOC_REQBUFS:
            static_cast<v4l2_requestbuffers*>(argument)->count = buffer_count;
            return 0;
        case VIDIOC_QUERYBUF: {
            auto& buffer = *static_cast<v4l2_buffer*>(argument);
            buffer.length = buffer_bytes;
            buffer.m.offset = buffer.index * buffer_bytes;
            return 0;
        }
        case VIDIOC_STREAMON:
            sent = 0;
            start_us = now_us();
            return 0;
        case VIDIOC_DQBUF:
            return dequeue(descriptor, *static_cast<v4l2_buffer*>(argument));
        case VIDIOC_G_INPUT:
            *static_cast<int*>(argument) = 0;
            return 0;
        case VIDIOC_ENUMINPUT:
        case VIDIOC_QBUF:
        case VIDIOC_STREAMOFF:
            return 0;
        default:
            return ENOTTY;
    }
}

}  // namespace

// Declared under other names, so as not to clash with the C library's headers.
extern "C" int fake_open(const char* path, int flags, mode_t mode) asm("open64");
extern "C" int fake_ioctl(int descriptor, unsigned long request, void* argument) asm("ioctl");

int fake_open(const char* path, int flags, mode_t mode) {
    if (std::string_view(path) != "/dev/video-fake") return openat(AT_FDCWD, path, flags, mode);
    const int descriptor = memfd_create("video", MFD_CLOEXEC);
    blocks = (flags & O_NONBLOCK) == 0;
    device = inode_of(descriptor);
    return ftruncate(descriptor, buffer_count * buffer_bytes) == 0 ? descriptor : -1;
}

int fake_ioctl(int descriptor, unsigned long request, void* argument) {
    if (device == 0 || inode_of(descriptor) != device)
        return static_cast<int>(syscall(SYS_ioctl, descriptor, request, argument));
    const int fault = answer(descriptor, static_cast<unsigned>(request), argument);
    if (fault != 0) errno = fault;
    return fault != 0 ? -1 : 0;
}
