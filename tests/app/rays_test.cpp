// `rays`, and volumes in files.
#include <fstream>

#include <fmt/format.h>
#include <stb_image.h>

#include "core/settings.hpp"
#include "engine/load_scene.hpp"
#include "io/video/screenshot.hpp"
#include "io/volume/volume_file.hpp"
#include "tests/app/pictures.hpp"
#include "tests/app/real_window.hpp"
#include "tests/support/backends.hpp"

namespace vs::test {
namespace {

/// The values of an array that numpy.savez_compressed wrote.
template <class Value>
std::vector<Value> array_in(const std::string& archive, const std::string& name) {
    const std::size_t at = archive.find(name + ".npy");
    const std::size_t start = at + name.size() + 4 + static_cast<unsigned char>(archive.at(at - 2));
    int length = 0;
    const std::unique_ptr<char, void (*)(void*)> array(
        stbi_zlib_decode_noheader_malloc(&archive.at(start), static_cast<int>(archive.size() - start), &length),
        stbi_image_free);
    std::vector<Value> values((length - 128) / sizeof(Value));
    std::memcpy(values.data(), array.get() + 128, values.size() * sizeof(Value));
    return values;
}

using RaysOfARealJob = OnEachBackend;
VS_ON_EACH_BACKEND(RaysOfARealJob);

TEST_P(RaysOfARealJob, AreThoseOfRayVoxel) {
    const std::optional<Path> job = recorded_data("pixeltovoxel");
    if (!job) GTEST_SKIP() << "VOXELSCOPE_DATA has no such job";
    const Scratch folder;
    ASSERT_TRUE(ends(run_voxelscope({"rays", *job / "input/metadata.json", *job / "input", folder / "out.bin",
                                     "--backend", GetParam()}),
                     0));
    ASSERT_EQ(file_size(folder / "out.bin"), 8 + 4 * 125'000'000U);
    std::ifstream file(folder / "out.bin", std::ios::binary);
    std::array<std::uint32_t, 2> header{};
    file.read(reinterpret_cast<char*>(header.data()), sizeof header);
    EXPECT_EQ(header, (std::array{500U, bits_of(6)}));

    const std::string archive = contents_of(*job / "expected.npz");
    const std::vector indices = array_in<std::int32_t>(archive, "index");
    const std::vector values = array_in<float>(archive, "value");
    ASSERT_EQ(indices.size(), 240'615U);
    double wrong = 0;
    double total = 0;
    std::vector<float> slice(250'000);
    for (std::size_t first = 0, next = 0; file.read(reinterpret_cast<char*>(slice.data()), 1'000'000);
         first += slice.size()) {
        for (; next < indices.size() && indices[next] - first < slice.size(); ++next) {
            slice[indices[next] - first] -= values[next];
            total += values[next];
        }
        for (const float difference : slice) wrong += std::abs(difference);
    }
    EXPECT_NEAR(total, 39'807'411, 1);
    EXPECT_LT(wrong / total, 1e-3);
    std::printf("relative L1 difference: %.2g\n", wrong / total);
}

/// One camera looks down on a grid of 4 x 4 x 4, through its +z face. Pixel (1, 1) is on its axis.
class RaysCommand : public testing::Test {
protected:
    static std::string entry(int frame, const std::string& picture, const std::string& more = "") {
        return fmt::format(
            R"({{"camera_index": 0, "frame_index": {}, "camera_position": [0.5, 0.5, 10], "yaw": 0, "pitch": 0, "roll": 0, "image_file": "{}"{}}})",
            frame, picture, more);
    }
    void set_job(const std::string& first, const std::string& second) {
        folder.put("job.json", "[" + entry(1, second) + ", " + entry(0, first) + "]");
    }
    void put_grey(const std::string& name, char value) { folder.put(name, std::string("P5 2 2 255\n\1\1\1") + value); }
    void SetUp() override {
        put_grey("a.pgm", 10);
        put_grey("b.pgm", 17);
        set_job("a.pgm", "b.pgm");
    }
    Outcome rays(const Path& output = "out.bin", Words more = {}) {
        more.insert(more.begin(), {"rays", folder / "job.json", folder.path(), folder / output, "--size", "4",
                                   "--voxel", "1", "--center", "-0,0,0", "--backend", "cpu"});
        return run_voxelscope(more);
    }
    /// The top voxel on the camera's axis.
    float lit(const Words& more = {}) {
        EXPECT_TRUE(ends(rays("out.npy", more), 0));
        std::vector<float> slice(16);
        read_volume(folder / "out.npy").get_slice(HostVolume::Across::x, 2, slice);
        return slice[2 * 4 + 3];
    }

    Scratch folder;
};

TEST_F(RaysCommand, OptionsSetTheGridTheThresholdAndTheAttenuation) {
    EXPECT_EQ(lit(), 7);
    EXPECT_EQ(lit({"--threshold", "7"}), 0);
    EXPECT_FLOAT_EQ(lit({"--attenuation", "0.5"}), 7 / (1 + 0.5F * 8));
    ASSERT_TRUE(ends(rays("out.nrrd"), 0));
    EXPECT_EQ(read_volume_grid(folder / "out.nrrd"), (Grid{{0, 0, 0}, {4, 4, 4}, 1}));
    ASSERT_TRUE(ends(rays("volume"), 0));
    EXPECT_EQ(file_size(folder / "volume"), 8 + 4 * 64U);
}

TEST_F(RaysCommand, TheLaterFramesPoseCounts) {
    folder.put("job.json",
               "\xEF\xBB\xBF[" + entry(9, "a.pgm", R"(, "pitch": 90)") + ",\r\n" + entry(10, "b.pgm") + "]");
    EXPECT_EQ(lit(), 7);
}

TEST_F(RaysCommand, AKeyThatRayVoxelIgnoresIsNamed) {
    folder.put("job.json", "[" + entry(0, "a.pgm") + ", " + entry(1, "b.pgm", R"(, "fov": 90, "gain": 2)") + "]");
    const Outcome outcome = rays();
    EXPECT_TRUE(ends(outcome, 0));
    EXPECT_TRUE(has_text(outcome.err, "entry 2 has \"fov\" but no fov_degrees, which then counts as 60"));
    EXPECT_TRUE(has_text(outcome.err, "\"gain\""));
}

TEST_F(RaysCommand, SixteenBitsAreKept) {
    folder.put("a.pgm", "P5 2 2 65535\n\1\1\1\1\1\1\x10\x01");
    folder.put("b.pgm", "P5 2 2 65535\n\1\1\1\1\1\1\x10\xF1");
    for (const std::string extension : {".pgm", ".png", ".tif"}) {
        if (extension != ".pgm") folder.ffmpeg(fmt::format("-i a.pgm -i b.pgm -map 0 a{0} -map 1 b{0}", extension));
        set_job("a" + extension, "b" + extension);
        EXPECT_FLOAT_EQ(lit({"--threshold", "0.5"}), 0xF0 / 257.0F) << extension;
    }
}

TEST_F(RaysCommand, ColoursTurnGreyAsInRayVoxel) {
    Picture picture{{2, 2}, std::vector<std::uint32_t>(4, 0xFF010101)};
    picture.pixels[3] = 0xFF3264C8;
    save_png(folder / "b.png", picture);
    set_job("a.pgm", "b.png");
    EXPECT_EQ(lit(), (77 * 200 + 150 * 100 + 29 * 50) / 256 - 10);
}

TEST_F(RaysCommand, AFaultyJobIsAnErrorAndTheOldResultStays) {
    folder.put("out.bin", "old");
    folder.put("text.png", "not a picture");
    folder.put("wide.pgm", "P5 3 1 255\nabc");
    folder.put("short.pgm", "P5 2 2 255\na");
    const auto refuses = [&](const std::string& job, const std::string& cause) {
        folder.put("job.json", job);
        return ends(rays(), 1, {cause});
    };
    const auto after_a = [](const std::string& second) { return "[" + entry(0, "a.pgm") + ", " + second + "]"; };
    EXPECT_TRUE(refuses("[{\"yaw\": ", "job.json: bad JSON"));
    EXPECT_TRUE(refuses("[]", "must be a list"));
    EXPECT_TRUE(refuses(entry(0, "a.pgm"), "must be a list"));
    EXPECT_TRUE(refuses(std::string(100'000, '[') + std::string(100'000, ']'), "nested"));
    EXPECT_TRUE(refuses(after_a("{}"), "entry 2: camera_position is missing"));
    EXPECT_TRUE(refuses(after_a(entry(1, "b.pgm", R"(, "yaw": "north")")), "entry 2: yaw holds"));
    EXPECT_TRUE(refuses(after_a(entry(1, "b.pgm", R"(, "fov_degrees": 180)")), "entry 2: the field of view"));
    EXPECT_TRUE(refuses(after_a(entry(1, "gone.png")), "gone.png is missing"));
    EXPECT_TRUE(refuses(after_a(entry(1, "text.png")), "text.png"));
    EXPECT_TRUE(refuses(after_a(entry(1, "short.pgm")), "short.pgm"));
    EXPECT_TRUE(refuses(after_a(entry(1, "wide.pgm")), "wide.pgm: the picture is 3 x 1"));
    EXPECT_EQ(folder.get("out.bin"), "old");
}

TEST_F(RaysCommand, AFailedWriteIsAnError) {
    EXPECT_TRUE(ends(rays("/dev/full"), 1, {"no space left"}));
    EXPECT_TRUE(ends(rays("none/out.bin"), 1, {"its folder does not exist"}));
    EXPECT_TRUE(ends(rays("b.pgm"), 1, {"it is part of the job"}));
    EXPECT_TRUE(ends(rays("job.json"), 1, {"it is part of the job"}));
}

/// A cube of 16 voxels of 1 m, with a block of `value` in its middle.
Path write_block(const Path& path, float value) {
    HostVolume volume({16, 16, 16});
    std::vector<float> slice(256);
    for (int at = 0; at < 16; ++at) slice.at((6 + at / 4) * 16 + 6 + at % 4) = value;
    for (int x = 6; x < 10; ++x) volume.set_slice(HostVolume::Across::x, x, slice);
    OutputFile file(path);
    write_volume(file, volume_format_of(path, VolumeFormat::bin), volume, {{0, 0, 8}, volume.size(), 1});
    file.commit();
    return path;
}

std::ptrdiff_t bright_pixels(const Path& png) {
    return std::ranges::count_if(read_screenshot(png).pixels,
                                 [](std::uint32_t pixel) { return (pixel & 0xFFU) > 0xF6; });
}

using StoredVolumes = OnEachBackend;
VS_ON_EACH_BACKEND(StoredVolumes);

TEST_P(StoredVolumes, AreDrawnWhateverTheirUnit) {
    const Scratch folder;
    const auto draw = [&](const char* name, float value) {
        const Outcome outcome = run_voxelscope({"screenshot", write_block(folder / name, value), "-o", folder / "v.png",
                                                "--size", "320x240", "--backend", GetParam()});
        EXPECT_TRUE(ends(outcome, 0));
        EXPECT_EQ(bright_pixels(folder / "v.png") > 200, value > 0) << name;
        return outcome.err;
    };
    EXPECT_FALSE(has_text(draw("v.bin", 50), "warning"));
    EXPECT_TRUE(has_text(draw("v.npy", 5e-6F), "shown times 1e+07"));
    EXPECT_TRUE(has_text(draw("v.nrrd", -1), "64 negative"));
}

TEST_F(SmallScene, AVolumeFileIsConvertedExactlyAndNeverReplaced) {
    const Path file = write_block(folder / "v.npy", -1e-6F);
    EXPECT_TRUE(ends(run_voxelscope({"process", file, "--volume", file}), 1, {"the scene reads it"}));
    ASSERT_TRUE(ends(run_voxelscope({"process", file, "--volume", folder / "v.nrrd"}), 0));
    EXPECT_EQ(folder.get("v.nrrd"), contents_of(write_block(folder / "same.nrrd", -1e-6F)));
}

TEST_F(SmallScene, TheNrrdOfAMomentHasTheBallInItsPlace) {
    ASSERT_TRUE(ends(run_voxelscope({"process", scene, "--volume", folder / "v.nrrd"}), 0));
    const Grid grid = read_volume_grid(folder / "v.nrrd");
    EXPECT_EQ(grid, load_scene(scene).settings->grid);
    const glm::ivec3 ball(grid.to_grid({2.25, -1.25, 1.25}));
    std::vector<float> slice(static_cast<std::size_t>(grid.size.y) * grid.size.z);
    read_volume(folder / "v.nrrd").get_slice(HostVolume::Across::x, ball.x, slice);
    EXPECT_GT(slice[ball.y * grid.size.z + ball.z], 0);
    EXPECT_EQ(slice[ball.y * grid.size.z + ball.z], std::ranges::max(slice));
}

TEST_F(RealWindow, ADroppedVolumeIsShownAndExported) {
    ASSERT_NO_FATAL_FAILURE(pause());
    const Path file = write_block(folder / "v.bin", 50);
    const std::ptrdiff_t ball = ball_pixels();
    ASSERT_NO_FATAL_FAILURE(drop({file}));
    ASSERT_TRUE(eventually([&] { return ball_pixels() > 3 * ball; }));
    click(115, 19);  // File
    ASSERT_TRUE(eventually([&] { return shows(0x222732, {380, 433, 1, 1}); }));
    click(200, 433);  // Export the volume as NRRD
    ASSERT_TRUE(eventually([&] { return has_form(); }));
    enter(folder / "v.nrrd");
    ASSERT_TRUE(eventually([&] { return exists(folder / "v.nrrd"); }));
    EXPECT_EQ(read_volume_grid(folder / "v.nrrd"), read_volume_grid(file));
    quit();  // with nothing to save
}

}  // namespace
}  // namespace vs::test
