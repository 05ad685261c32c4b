// Frames that reach the GPU through an inlet, decoded there or not, must be the software decoder's.
#include "core/backend/inlet.hpp"

#include <random>

#include "core/base/error.hpp"
#include "core/pictures/change.hpp"
#include "io/source/admitted.hpp"
#include "io/video/sources.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/rotation.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

/// Every plane's rows, packed.
std::vector<std::uint8_t> pixels_of(Backend& backend, const Frame& frame) {
    const Planes& planes = frame.planes;
    std::vector<std::uint8_t> packed;
    const auto add = [&](const std::uint8_t* plane, int pitch, glm::ivec2 size) {
        std::vector<std::uint8_t> copy(static_cast<std::size_t>(pitch) * static_cast<std::size_t>(size.y));
        if (frame.on_device) backend.download(plane, std::as_writable_bytes(std::span(copy)));
        for (int y = 0; y < size.y; ++y) {
            const std::uint8_t* row = row_of(frame.on_device ? copy.data() : plane, pitch, y);
            packed.insert(packed.end(), row, row_of(row, planes.sample_bytes, size.x));
        }
    };
    add(planes.luma, planes.luma_pitch, planes.size);
    if (planes.cb != nullptr) {
        add(planes.cb, planes.chroma_pitch, planes.chroma_size());
        add(planes.cr, planes.chroma_pitch, planes.chroma_size());
    }
    return packed;
}

class CudaInlet : public testing::Test {
protected:
    void SetUp() override { backend_ = backend_named("cuda"); }

    Path film(const std::string& name, const std::string& options, const std::string& size = "330x202") {
        scratch_.ffmpeg("-f lavfi -i testsrc=r=30:d=1:s=" + size + " " + options + " " + name);
        return scratch_ / name;
    }
    std::unique_ptr<Source> open_on_gpu(const Path& path) {
        const SourceOptions options{.threads = 2, .inlet = backend_->open_inlet()};
        return admitted(open_video(path, options), options.inlet);
    }
    void expect_same_frames(const Path& path, bool by_nvdec, bool is_lean = false) {
        SCOPED_TRACE(path.filename().string());
        const auto expected = open_video(path, {});
        const auto found = open_on_gpu(path);
        EXPECT_EQ(found->info().format.ends_with("NVDEC"), by_nvdec) << found->info().format;
        EXPECT_EQ(found->info().is_lean, is_lean);
        for (const double start_s : {0.0, 0.7, 0.0}) {
            int count = 0;
            expected->seek(start_s);
            found->seek(start_s);
            for (; const FramePtr right = expected->next(); ++count) {
                const FramePtr got = found->next();
                ASSERT_TRUE(got && got->on_device);
                ASSERT_EQ(got->time_s, right->time_s);
                ASSERT_TRUE(got->planes.size == right->planes.size && got->planes.levels == right->planes.levels);
                ASSERT_EQ(got->planes.bt709, right->planes.bt709);
                ASSERT_TRUE(pixels_of(*backend_, *got) == pixels_of(*backend_, *right)) << "frame " << count;
            }
            EXPECT_EQ(found->next(), nullptr);
            EXPECT_GT(count, 5);
        }
    }

    std::unique_ptr<Backend> backend_;
    Scratch scratch_;
};

const std::string h264 = "-c:v libx264 -g 10 -pix_fmt ";

TEST_F(CudaInlet, NvdecGivesTheSoftwareDecodersPictures) {
    expect_same_frames(film("plain.mp4", h264 + "yuv420p"), true);
    expect_same_frames(film("full.ts", h264 + "yuvj420p"), true);
    expect_same_frames(film("lossless.mkv", h264 + "yuv420p -qp 0"), true);
    expect_same_frames(film("cropped.mp4", h264 + "yuv420p -x264-params crop-rect=64,4,2,6"), true);
    expect_same_frames(film("deep.webm", "-c:v libvpx-vp9 -g 10 -cpu-used 8 -pix_fmt yuv420p10le"), true);
}

TEST_F(CudaInlet, NvdecsPicturesAreTurnedUpright) {
    film("plain.mp4", h264 + "yuv420p");
    for (const char* degrees : {"90", "180", "270"}) {
        scratch_.ffmpeg(fmt::format("{} {}.mp4", copy_turned("plain.mp4", degrees), degrees));
        expect_same_frames(scratch_ / fmt::format("{}.mp4", degrees), true);
    }
}

TEST_F(CudaInlet, WhatNvdecRefusesIsDecodedInSoftware) {
    expect_same_frames(film("444.mp4", h264 + "yuv444p"), false);
    expect_same_frames(film("tiny.mp4", h264 + "yuv420p", "16x8"), false);
    expect_same_frames(film("odd.webm", "-c:v libvpx-vp9 -g 10 -cpu-used 8 -pix_fmt yuv420p", "331x203"), false);
    expect_same_frames(film("fields.mp4", h264 + "yuv420p -flags +ildct+ilme", "320x200"), false);
    expect_same_frames(film("jpeg.avi", "-c:v mjpeg"), false);
    expect_same_frames(film("thermal.mkv", "-c:v ffv1 -pix_fmt gray16le", "33x21"), false);
    const ScopedVariable off("VOXELSCOPE_NVDEC", "0");
    expect_same_frames(film("plain.mp4", h264 + "yuv420p"), false);
}

TEST_F(CudaInlet, AStreamMayChangeItsSizeAndLeaveNvdec) {
    film("a.ts", h264 + "yuv420p");
    film("b.ts", h264 + "yuv444p");
    film("c.ts", h264 + "yuv420p", "660x404");
    expect_same_frames(scratch_.put("joined.ts", scratch_.get("a.ts") + scratch_.get("b.ts") + scratch_.get("c.ts")),
                       true);
}

/// Its keyframes are open: pictures that follow one refer to those before it.
const std::string hevc = "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=10:min-keyint=10";
const std::string wide = "4230x150";

TEST_F(CudaInlet, TheLeanDecoderGivesTheSoftwareDecodersPictures) {
    expect_same_frames(film("open.mp4", hevc + ":bframes=4:ref=4 -pix_fmt yuv420p", wide), true, true);
    expect_same_frames(film("closed.mkv", hevc + ":open-gop=0 -pix_fmt yuv420p -colorspace bt709", wide), true, true);
    expect_same_frames(film("prompt.mov", hevc + ":bframes=0 -pix_fmt yuvj420p", wide), true, true);
    expect_same_frames(film("deep.ts", hevc + ":slices=2 -pix_fmt yuv420p10le", wide), true, true);
    // So many rows are BT.709, where the stream does not say.
    expect_same_frames(film("tall.mp4", hevc + " -pix_fmt yuv420p", "4230x600"), true, true);
    scratch_.ffmpeg("-ss 0.15 -i open.mp4 -c copy edited.mp4");
    expect_same_frames(scratch_ / "edited.mp4", true, true);
    scratch_.ffmpeg(copy_turned("open.mp4", "90") + " turned.mp4");
    expect_same_frames(scratch_ / "turned.mp4", true, true);
}

TEST_F(CudaInlet, WhatTheLeanDecoderRefusesIsLeftToFfmpeg) {
    expect_same_frames(film("small.mp4", hevc + " -pix_fmt yuv420p"), true);
    expect_same_frames(film("422.mp4", hevc + " -pix_fmt yuv422p", wide), false);
    film("bare.hevc", hevc + " -pix_fmt yuv420p", wide);
    scratch_.ffmpeg("-r 30 -i bare.hevc -c copy unordered.mp4");
    expect_same_frames(scratch_ / "unordered.mp4", true);

    // An SEI unit before the first picture says that it is mirrored.
    film("prompt.hevc", hevc + ":bframes=0 -pix_fmt yuv420p", wide);
    std::string units = scratch_.get("prompt.hevc");
    using namespace std::string_literals;
    scratch_.put("sei.hevc", units.insert(units.find("\0\0\1\x28\1"s), "\0\0\1\x4E\1\x2F\3\x40\0\x18\x80"s));
    for (const char* name : {"prompt", "sei"}) scratch_.ffmpeg(fmt::format("-r 30 -i {0}.hevc -c copy {0}.mp4", name));
    expect_same_frames(scratch_ / "prompt.mp4", true, true);
    expect_same_frames(scratch_ / "sei.mp4", true);

    film("a.ts", hevc + " -pix_fmt yuv420p", wide);
    film("b.ts", hevc + " -pix_fmt yuv420p", "4400x160");
    expect_same_frames(scratch_.put("joined.ts", scratch_.get("a.ts") + scratch_.get("a.ts") + scratch_.get("b.ts")),
                       true, true);
}

TEST_F(CudaInlet, TheLeanDecoderGoesOnAfterDamageAndTellsOfIt) {
    const Path whole = film("whole.mp4", hevc + ":open-gop=0 -pix_fmt yuv420p", wide);
    scratch_.ffmpeg("-i whole.mp4 -c copy -bsf:v 'noise=amount=eq(n\\,3)' damaged.mp4");
    std::string warning;
    const auto last_of = [&](const Path& path) {
        const auto source = open_video(
            path, {.warn = [&](const std::string& text) { warning = text; }, .inlet = backend_->open_inlet()});
        EXPECT_TRUE(source->info().is_lean);
        FramePtr last;
        while (FramePtr frame = source->next()) last = std::move(frame);
        return std::pair(last->time_s, pixels_of(*backend_, *last));
    };
    const auto right = last_of(whole);
    EXPECT_EQ(warning, "");
    EXPECT_TRUE(last_of(scratch_ / "damaged.mp4") == right);
    EXPECT_NE(warning.find("damaged.mp4 is damaged"), std::string::npos) << warning;
}

TEST_F(CudaInlet, FingerprintsFollowThePixelsAlone) {
    const std::shared_ptr<Inlet> inlet = backend_->open_inlet();
    constexpr int pitch = 40;
    constexpr int rows = 9;
    const Buffer pinned = inlet->allocate_pinned(std::size_t{pitch} * rows);
    auto* pixels = pinned.as<std::uint8_t>();
    const auto fingerprint = [&](int width) {
        return inlet->admit(Frame{{{width, rows}, 1, pixels, pitch}})->fingerprint;
    };
    std::fill_n(pixels, pinned.bytes, 7);
    const std::uint64_t first = fingerprint(37);
    for (int index = 0; index < pitch * rows; ++index) {
        ++pixels[index];
        fingerprint(pitch);  // leaves other bytes in the padding
        ASSERT_EQ(fingerprint(37) != first, index % pitch < 37) << index;
        --pixels[index];
    }
}

TEST_F(CudaInlet, MeasuresTheChangeThatTheHostMeasures) {
    std::mt19937 random(1);
    for (const int bytes : {1, 2}) {
        const std::shared_ptr<Inlet> inlet = backend_->open_inlet();
        const glm::ivec2 size(4133, 75);
        std::vector<std::uint8_t> a(static_cast<std::size_t>(size.x * size.y * bytes));
        for (std::uint8_t& byte : a) byte = random() % 100;
        std::vector<std::uint8_t> b = a;
        for (std::uint8_t& byte : b) byte += random() % 3;
        b.back() += 90;
        const Planes before{size, bytes, a.data(), size.x * bytes};
        const Planes after{size, bytes, b.data(), size.x * bytes};
        const FramePtr first = inlet->admit(Frame{before});
        const FramePtr second = inlet->admit(Frame{after});
        EXPECT_EQ(first->compared_with, 0U);
        EXPECT_EQ(second->compared_with, first->fingerprint);
        EXPECT_TRUE(second->change == change_between(before, after, UINT64_MAX)) << bytes;
    }
}

}  // namespace
}  // namespace vs::test
