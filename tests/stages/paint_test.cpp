#include <algorithm>

#include <glm/gtc/packing.hpp>

#include "core/stages/paint.hpp"
#include "cpu/backend.hpp"
#include "tests/support/scenes/scenes.hpp"

namespace vs::test {
namespace {

void paint_volume(Backend& backend, Surfaces& surfaces, const Dense& volume) {
    const PlacedVolume placed(backend, volume);
    backend.paint().write(surfaces, placed.volume(), {}, {});
}

/// Motion is whatever is brighter than 200.
void paint_frame(Backend& backend, const FramePtr& frame, const HostImages& images) {
    Processor processor(backend, 1, {.motion = {MotionModel::none, 200}});
    processor.load(std::array{frame});
    processor.find_motion(Pass::commit);
    processor.paint(*backend.paint().attach(images.set), {});
}

using Paint = OnEachBackend;

TEST_P(Paint, ShowsTheVolumeAndEachBricksBrightestVoxelAndWipesTheLastOne) {
    Random random(1);
    const glm::ivec3 size(37, 18, 21);
    const HostImages images(size, 0, {1, 1});
    const auto surfaces = backend().paint().attach(images.set);
    for (const int one_in : {2, 2000}) {
        const Dense volume = random_volume(size, one_in, random);
        paint_volume(backend(), *surfaces, volume);
        std::vector<std::uint16_t> brightest(images.bricks.size());
        for_each_voxel(size, [&](glm::ivec3 voxel) {
            const std::uint16_t texel = images.volume[bench::dense_index(size, voxel)];
            ASSERT_NEAR(glm::unpackHalf1x16(texel), volume.at(voxel), volume.at(voxel) / 2048);
            std::uint16_t& brick = brightest[bench::dense_index(bricks_for(size), voxel / brick_side)];
            brick = std::max(brick, texel);
        });
        EXPECT_EQ(images.bricks, brightest);
    }
}

TEST_P(Paint, RoundsToTheNearestEvenHalfFloatAndNeverToInfinity) {
    Dense volume({8, 1, 1});
    volume.values = {1 + 0x1p-11F, 1 + 0x3p-11F, 2 - 0x1p-12F, 1e9F, 0x1p-14F, 0x5p-25F, 0x7p-25F, 0x1p-26F};
    const HostImages images(volume.size, 0, {1, 1});
    paint_volume(backend(), *backend().paint().attach(images.set), volume);
    EXPECT_EQ(images.volume, (std::vector<std::uint16_t>{0x3C00, 0x3C02, 0x4000, 0x7BFF, 0x0400, 2, 4, 0}));
}

TEST_P(Paint, ShrinksAPictureByAveragingButKeepsASingleMovingPixel) {
    Image image({11, 7}, 20);
    image.at(4, 5) = 209;
    const HostImages images({1, 1, 1}, 1, {4, 3});
    paint_frame(backend(), frame_of(image), images);
    for (std::size_t texel = 0; texel < 12; ++texel) {
        EXPECT_EQ(images.pictures[0][texel], texel == 5 ? 0xFF292929U : 0xFF141414U);
        EXPECT_EQ(images.motions[0][texel] >> 24U, texel == 5 ? 255U : 0U);
    }
}

TEST_P(Paint, ConvertsVideoLevelsAndColours) {
    struct Swatch {
        std::uint8_t luma, cb, cr;
        bool bt709;
        glm::vec3 rgb;
    };
    // The colour bars of BT.601 and BT.709.
    for (const Swatch& swatch : {Swatch{81, 90, 240, false, {255, 0, 0}}, Swatch{41, 240, 110, false, {0, 0, 255}},
                                 Swatch{173, 42, 26, true, {0, 255, 0}}, Swatch{235, 128, 128, true, glm::vec3(255)}}) {
        const Planes planes{.size = {1, 1},
                            .luma = &swatch.luma,
                            .luma_pitch = 1,
                            .cb = &swatch.cb,
                            .cr = &swatch.cr,
                            .chroma_pitch = 1,
                            .chroma_span = 224,
                            .bt709 = swatch.bt709,
                            .levels = {16, 235, 16, 235}};
        const HostImages images({1, 1, 1}, 1, {1, 1});
        paint_frame(backend(), std::make_shared<Frame>(Frame{planes}), images);
        const std::uint32_t texel = images.pictures[0][0];
        EXPECT_LE(sum_abs(glm::vec3(texel & 255U, texel >> 8U & 255U, texel >> 16U & 255U) - swatch.rgb), 2);
    }
}

TEST_P(Paint, ACameraWithoutAFrameIsBlack) {
    const HostImages images({1, 1, 1}, 1, {5, 3});
    paint_frame(backend(), nullptr, images);
    EXPECT_EQ(images.pictures[0], std::vector<std::uint32_t>(15, 0xFF000000U));
    EXPECT_EQ(images.motions[0], std::vector<std::uint32_t>(15, 0x00FFFFFFU));
}

TEST_P(Paint, EachOfManyCamerasGetsItsOwnPicture) {
    const HostImages images({1, 1, 1}, max_cameras, {5, 3});
    std::vector<FramePtr> frames;
    while (frames.size() < max_cameras) frames.push_back(frame_of(Image({5, 3}, static_cast<int>(frames.size()))));
    Processor processor(backend(), frames.size(), {.motion = {MotionModel::none, 200}});
    processor.load(frames);
    processor.find_motion(Pass::commit);
    processor.paint(*backend().paint().attach(images.set), {});
    for (std::uint32_t camera = 0; camera < max_cameras; ++camera)
        EXPECT_EQ(images.pictures[camera], std::vector<std::uint32_t>(15, 0xFF000000U + 0x010101U * camera));
}

VS_ON_EACH_BACKEND(Paint);

TEST(CudaAgainstCpu, PaintsTheSameBitForBit) {
    const auto cuda = backend_named("cuda");
    if (!cuda) return;
    const auto cpu = cpu::make_backend();
    Random random(2);
    const Dense volume = random_volume({70, 41, 35}, 2, random);
    const HostImages cuda_volume(volume.size, 0, {1, 1});
    const HostImages cpu_volume(volume.size, 0, {1, 1});
    paint_volume(*cuda, *cuda->paint().attach(cuda_volume.set), volume);
    paint_volume(*cpu, *cpu->paint().attach(cpu_volume.set), volume);
    EXPECT_TRUE(cuda_volume.volume == cpu_volume.volume);
    EXPECT_TRUE(cuda_volume.bricks == cpu_volume.bricks);

    const glm::ivec2 size(203, 131);
    for (const int bits : {8, 10, 16}) {
        for (const int shrink : {1, 2, 5}) {
            const FramePtr frame = frame_of(noise_image(size, 0, (1 << bits) - 1, random), bits, &random);
            const HostImages on_cuda({1, 1, 1}, 1, (size + shrink - 1) / shrink);
            const HostImages on_cpu({1, 1, 1}, 1, (size + shrink - 1) / shrink);
            paint_frame(*cuda, frame, on_cuda);
            paint_frame(*cpu, frame, on_cpu);
            EXPECT_TRUE(on_cuda.pictures == on_cpu.pictures) << bits << " bits, shrunk by " << shrink;
            EXPECT_TRUE(on_cuda.motions == on_cpu.motions) << bits << " bits, shrunk by " << shrink;
        }
    }
}

}  // namespace
}  // namespace vs::test
