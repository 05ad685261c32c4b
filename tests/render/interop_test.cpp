// What a backend paints on one thread, Vulkan must read on another, bit for bit and never half done.
#include <algorithm>
#include <deque>
#include <filesystem>
#include <future>
#include <random>

#include <glm/gtc/packing.hpp>

#include "core/backend/inlet.hpp"
#include "core/settings.hpp"
#include "core/stages/paint.hpp"
#include "engine/stages/processor.hpp"
#include "render/handover/handover.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/environment.hpp"

namespace vs::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

template <class T>
Bytes bytes_of(const std::vector<T>& values) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
    return {first, first + values.size() * sizeof(T)};
}

std::size_t index_in(glm::ivec3 size, glm::ivec3 at) {
    return (static_cast<std::size_t>(at.z) * size.y + at.y) * size.x + at.x;
}

/// A volume in the backend's memory, and its texels. Each lights other bricks, so that a stale one shows.
struct KnownVolume {
    KnownVolume(Backend& backend, glm::ivec3 size, std::mt19937& random) : volume{size, bricks_for(size)} {
        values.resize(static_cast<std::size_t>(volume.brick_count()) * brick_voxels);
        lit.resize(volume.brick_count());
        std::vector<std::uint16_t> texels(Grid{.size = size}.voxel_count());
        std::vector<std::uint16_t> brightest(lit.size());
        for (int brick = 0; brick < volume.brick_count(); ++brick) {
            if (random() % 3 != 0) continue;
            lit[brick] = all_cells;
            for (int slot = 0; slot < brick_voxels; ++slot) {
                const glm::ivec3 voxel = volume.brick_corner(brick) + slot_voxel(slot);
                if (!volume.contains(voxel)) continue;
                const auto value = static_cast<float>(1 + random() % 2048);  // exact as a half float
                values[brick * brick_voxels + slot] = value;
                texels[index_in(size, voxel)] = glm::packHalf1x16(value);
                brightest[brick] = std::max(brightest[brick], glm::packHalf1x16(value));
            }
        }
        volume.values = send(backend, values, stores[0]);
        volume.lit = send(backend, lit, stores[1]);
        expected = {bytes_of(texels), bytes_of(brightest)};
    }

    /// As a picture of one row, which is the only way into a backend's memory.
    template <class T>
    static T* send(Backend& backend, std::vector<T>& data, Buffer& store) {
        const auto bytes = static_cast<int>(data.size() * sizeof(T));
        const Planes row{{bytes, 1}, 1, reinterpret_cast<const std::uint8_t*>(data.data()), bytes};
        return reinterpret_cast<T*>(const_cast<std::uint8_t*>(backend.upload(row, store).luma));
    }

    Volume volume;
    std::vector<float> values;
    Bytes lit;
    std::array<Buffer, 2> stores;
    std::array<Bytes, 2> expected;
};

/// A grey picture whose white pixels are its motion, and the texels of both.
struct KnownPicture {
    KnownPicture(Backend& backend, glm::ivec2 size, std::mt19937& random)
        : processor(backend, 1, {.motion = {MotionModel::none, 200}}) {
        std::vector<std::uint32_t> picture, motion;
        for (int pixel = 0; pixel < size.x * size.y; ++pixel) {
            const bool moves = random() % 5 == 0;
            luma.push_back(moves ? 255 : random() % 150);
            picture.push_back(0xFF000000U | luma.back() * 0x010101U);
            motion.push_back(moves ? 0xFFFFFFFFU : 0x00FFFFFFU);
        }
        const Planes planes{size, 1, luma.data(), size.x};
        processor.rig().place(0, {Pose(), make_lens(Calibration(), size)});
        processor.load(std::array<FramePtr, 1>{std::make_shared<Frame>(Frame{planes})});
        processor.find_motion(Pass::commit);
        processor.project();
        job = {backend.upload(planes, store), processor.views()[0].motion};
        expected = {bytes_of(picture), bytes_of(motion)};
    }

    Bytes luma;
    Processor processor;
    Buffer store;
    PaintJob job;
    std::array<Bytes, 2> expected;
};

/// Frames of one layout. They are prepared beforehand, so that painting never has to wait for the backend.
class Reel {
public:
    Reel(Backend& backend, ImageLayout layout, unsigned seed) : backend_(backend), layout_(std::move(layout)) {
        if (const std::shared_ptr<Inlet> inlet = backend.open_inlet()) {
            ballast_ = inlet->allocate_pinned(square<std::size_t>(ballast_side));
            ballast_store_ = backend.allocate(ballast_.bytes);
        }
        std::mt19937 random(seed);
        for (std::size_t index = 0; index < volume_count; ++index)
            volumes_.emplace_back(backend, layout_.volume, random);
        for (const glm::ivec2 size : layout_.cameras) {
            for (std::size_t index = 0; index < picture_count; ++index) pictures_.emplace_back(backend, size, random);
        }
    }

    void paint(Handover& handover, std::uint64_t opening, std::uint64_t serial) const {
        const Display::Target target = handover.claim(layout_);
        const Volume& volume = volumes_[serial % volume_count].volume;
        // A long copy holds the painting back, so that only the semaphore stops Vulkan from reading early. A kernel
        // would not do: the GPU would finish it, and the painting, before it turned to Vulkan.
        if (ballast_.memory && handover.describe() == "zero-copy")
            backend_.upload({glm::ivec2(ballast_side), 1, ballast_.as<std::uint8_t>(), ballast_side}, ballast_store_);
        std::vector<PaintJob> jobs;
        for (std::size_t camera = 0; camera < layout_.cameras.size(); ++camera) {
            jobs.push_back(picture(camera, serial).job);
        }
        backend_.paint().write(target.surfaces, volume, jobs, target.order);
        handover.publish({.opening = opening, .serial = serial});
    }

    /// The volume, the bricks, then each camera's picture and motion.
    [[nodiscard]] std::vector<const Bytes*> expected(std::uint64_t serial) const {
        std::vector<const Bytes*> images;
        for (const Bytes& image : volumes_[serial % volume_count].expected) images.push_back(&image);
        for (std::size_t camera = 0; camera < layout_.cameras.size(); ++camera) {
            for (const Bytes& image : picture(camera, serial).expected) images.push_back(&image);
        }
        return images;
    }

    [[nodiscard]] const ImageLayout& layout() const { return layout_; }

private:
    // Without a common factor, so that a frame comes back only after their product.
    static constexpr std::size_t volume_count = 11, picture_count = 13;
    static constexpr int ballast_side = 8192;

    [[nodiscard]] const KnownPicture& picture(std::size_t camera, std::uint64_t serial) const {
        return pictures_[camera * picture_count + serial % picture_count];
    }

    Backend& backend_;
    ImageLayout layout_;
    Buffer ballast_;
    mutable Buffer ballast_store_;
    std::deque<KnownVolume> volumes_;
    std::deque<KnownPicture> pictures_;
};

class Reader {
public:
    explicit Reader(const Gpu& gpu) : buffer_(gpu, 8 << 20, VK_BUFFER_USAGE_TRANSFER_DST_BIT), commands_(gpu) {}

    testing::AssertionResult finds(SharedImages& shared, const std::vector<const Bytes*>& expected) {
        std::vector<const Image*> images{&shared.volume(), &shared.bricks()};
        for (std::size_t camera = 0; camera < shared.layout().cameras.size(); ++camera) {
            images.insert(images.end(), {&shared.picture(camera), &shared.motion(camera)});
        }
        commands_.begin();
        shared.acquire(commands_);
        std::vector<std::size_t> offsets{0};
        for (std::size_t index = 0; index < images.size(); ++index) {
            const VkBufferImageCopy region = images[index]->region(offsets[index]);
            vkCmdCopyImageToBuffer(commands_, *images[index], VK_IMAGE_LAYOUT_GENERAL, buffer_, 1, &region);
            offsets.push_back(offsets[index] + (expected[index]->size() + 255) / 256 * 256);
        }
        commands_.barrier();
        shared.release(commands_);
        commands_.submit();
        commands_.wait();
        for (std::size_t index = 0; index < images.size(); ++index) {
            if (std::memcmp(&buffer_.bytes()[offsets[index]], expected[index]->data(), expected[index]->size()) != 0) {
                return testing::AssertionFailure() << "image " << index << " differs";
            }
        }
        return testing::AssertionSuccess();
    }

private:
    HostBuffer buffer_;
    Commands commands_;
};

std::ptrdiff_t open_descriptors() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

/// The parameter is "cpu", "cuda" or "cuda_upload".
class Interop : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        backend = backend_named(GetParam() == "cpu" ? "cpu" : "cuda");
        if (backend) gpu.emplace(instance.emplace(), backend->uuid());
    }
    void TearDown() override {
        gpu.reset();  // the layers report leaked objects now
        instance.reset();
        EXPECT_EQ(validation_faults(), earlier_faults);
    }
    static bool shares_memory() { return GetParam() == "cuda"; }

    ScopedVariable validate{"VOXELSCOPE_VALIDATE", "1"};
    ScopedVariable upload{"VOXELSCOPE_UPLOAD", GetParam() == "cuda_upload" ? "1" : "0"};
    int earlier_faults = validation_faults();
    std::unique_ptr<Backend> backend;
    std::optional<Instance> instance;
    std::optional<Gpu> gpu;
};

TEST_P(Interop, EveryFrameArrivesWholeThroughAResizeAndAChangeOfScene) {
    constexpr std::uint64_t frames_a_reel = 120;
    std::deque<Reel> reels;
    reels.emplace_back(*backend, ImageLayout{{67, 45, 38}, {{161, 91}, {64, 48}}}, 1);
    reels.emplace_back(*backend, ImageLayout{{96, 50, 41}, {{161, 91}, {128, 96}}}, 2);
    reels.emplace_back(*backend, ImageLayout{{9, 70, 1}, {{33, 57}, {1, 1}, {200, 3}}}, 3);
    reels.emplace_back(*backend, reels.back().layout(), 4);  // another scene that keeps the images
    Handover handover(*gpu, *backend);
    Reader reader(*gpu);
    EXPECT_EQ(handover.take(), nullptr);

    std::atomic<std::uint64_t> checked = 0;
    const std::uint64_t total = frames_a_reel * reels.size();
    auto painter = std::async(std::launch::async, [&] {
        std::mt19937 random(5);
        for (std::uint64_t serial = 1, done = 0; (done = checked) < total; ++serial) {
            reels[done / frames_a_reel].paint(handover, done / frames_a_reel, serial);
            // A third of the frames are painted over at once, whether or not the reader got there first.
            if (random() % 3 == 0) continue;
            while (handover.is_waiting() && checked < total) std::this_thread::yield();
        }
    });
    std::vector<int> seen(reels.size());
    const auto read_all = [&] {
        std::uint64_t last = 0;
        while (checked < total && painter.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
            Handover::Slot* slot = handover.take();
            if (slot == nullptr) continue;
            const std::uint64_t serial = slot->showing.serial;
            const Reel& reel = reels.at(slot->showing.opening);
            ASSERT_GE(serial, last);
            ASSERT_TRUE(slot->images->layout() == reel.layout());
            ASSERT_EQ(slot->images->exported(), shares_memory()) << handover.describe();
            ASSERT_TRUE(reader.finds(*slot->images, reel.expected(serial))) << "in frame " << serial;
            if (std::exchange(last, serial) == serial) continue;
            ++seen[slot->showing.opening];
            ++checked;
        }
    };
    EXPECT_NO_THROW(read_all());
    checked = total;
    painter.get();
    for (const int frames : seen) EXPECT_GT(frames, 100);
    EXPECT_EQ(handover.describe() == "zero-copy", shares_memory()) << handover.describe();
}

TEST_P(Interop, AFrameThatIsPaintedOverIsNeverShown) {
    const Reel reel(*backend, {{20, 20, 20}, {{16, 9}}}, 1);
    Handover handover(*gpu, *backend);
    Reader reader(*gpu);
    reel.paint(handover, 0, 1);
    ASSERT_EQ(handover.take()->showing.serial, 1U);
    reel.paint(handover, 0, 2);
    handover.claim(reel.layout());
    EXPECT_TRUE(reader.finds(*handover.take()->images, reel.expected(1)));
    reel.paint(handover, 0, 3);
    EXPECT_TRUE(reader.finds(*handover.take()->images, reel.expected(3)));
}

// Free memory is the whole device's, so nothing else may use the GPU meanwhile.
TEST_P(Interop, ReplacedImagesLeakNeitherDescriptorsNorMemory) {
    const auto churn = [&](int layouts) {
        Handover handover(*gpu, *backend);
        for (int index = 0; index < layouts; ++index) {
            handover.claim({{128, 128, 64 + index}, {{640, 360}}});
            handover.publish({});
            EXPECT_EQ(handover.take()->images->exported(), shares_memory());
        }
    };
    churn(4);  // drivers open and reserve some things on first use
    const std::ptrdiff_t descriptors = open_descriptors();
    const std::size_t free_bytes = backend->free_bytes();
    churn(24);
    EXPECT_EQ(open_descriptors(), descriptors);
    // Half of what the smallest kind of image would leak. The host's free memory is too restless to compare.
    if (backend->uuid()) {
        EXPECT_GT(backend->free_bytes() + 12 * 640 * 360 * 4, free_bytes);
    }
}

INSTANTIATE_TEST_SUITE_P(Backend, Interop, testing::Values("cpu", "cuda", "cuda_upload"),
                         [](const auto& one) { return one.param; });

}  // namespace
}  // namespace vs::test
