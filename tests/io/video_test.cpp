// The files come from the ffmpeg program. In most, frame N is a flat grey that tells N.
#include <map>
#include <numeric>
#include <set>

#include "core/base/error.hpp"
#include "engine/sources/open_source.hpp"
#include "io/video/clock.hpp"
#include "io/video/sources.hpp"
#include "tests/support/property.hpp"
#include "tests/support/rotation.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

constexpr int frame_count = 60;
const std::string h264 = "-c:v libx264 -g 12 -x264-params b-adapt=0:scenecut=0";
const std::string open_groups = h264 + ":open-gop=1";
/// Leaves out frames 21 to 23, 25 to 27, ... 37 to 39.
const std::string uneven = R"(-vf "select='not(between(n,20,39)*mod(n,4))'" -fps_mode vfr )";

int luma_at(const Planes& planes, int x, int y) {
    return planes.sample(row_of(planes.luma, planes.luma_pitch, y), x);
}

/// From 0 to 255.
double grey_at(const Planes& planes, int x, int y) {
    return 255.0 * (luma_at(planes, x, y) - static_cast<double>(planes.levels.black)) /
           (planes.levels.white - planes.levels.black);
}

struct Shot {
    int number;
    double time_s;
};

std::vector<Shot> read_on(Source& source, double until_s = INFINITY) {
    std::vector<Shot> shots;
    while (const FramePtr frame = source.next()) {
        shots.push_back({static_cast<int>(std::lround((luma_at(frame->planes, 8, 8) - 20) / 3.0)), frame->time_s});
        if (frame->time_s > until_s) break;
    }
    return shots;
}

/// Frame N of the numbered film belongs at N / rate.
void expect_frames(Source& source, std::size_t count, double rate = 30) {
    const std::vector<Shot> shots = read_on(source);
    ASSERT_EQ(shots.size(), count);
    for (const Shot& shot : shots) ASSERT_NEAR(shot.time_s, shot.number / rate, 1e-3) << "frame " << shot.number;
}

void expect_seeking_equals_reading(Source& source) {
    source.seek(0);
    const std::vector<Shot> all = read_on(source);
    for (const double goal_s : {1.9, 0.0, 0.4, 1.25, 0.39, 0.8, 1e15, 0.01, 1.6, 1.0, 0.75}) {
        source.seek(goal_s);
        const std::vector<Shot> shots = read_on(source, goal_s + 0.2);
        ASSERT_FALSE(shots.empty()) << "seeking " << goal_s;
        ASSERT_LE(shots[0].time_s, goal_s + 1e-3);
        auto expected = std::find_if(all.begin(), all.end(), [&](Shot shot) { return shot.number == shots[0].number; });
        for (const Shot& shot : shots) {
            ASSERT_NE(expected, all.end());
            ASSERT_EQ(shot.number, expected->number) << "seeking " << goal_s;
            ASSERT_NEAR(shot.time_s, expected++->time_s, 1e-3) << "seeking " << goal_s;
        }
    }
}

class Footage : public testing::Test {
protected:
    void film(const std::string& output, int first = 0, int count = frame_count, const char* size = "32x24") {
        scratch.ffmpeg(
            fmt::format("-f lavfi -i 'color=s={}:r=30,format=yuv420p,geq=20+3*(N+{}):128:128,trim=end_frame={}' {}",
                        size, first, count, output));
    }
    /// `source` and `keys` are TOML.
    std::unique_ptr<Source> open_toml(const std::string& source, const std::string& keys = "") {
        const Scene scene = parse_scene(fmt::format("volume = {{center = [0, 0, 0], size = [1, 1, 1], voxel = 1}}\n"
                                                    "[[camera]]\nsource = {}\nposition = [0, 0, 0]\ntilt = 0\n{}",
                                                    source, keys),
                                        scratch / "s.toml");
        return open_source(scene, scene.cameras[0], [this](const std::string& text) { warnings += text + '\n'; });
    }
    std::unique_ptr<Source> open(const std::string& name, const std::string& keys = "") {
        return open_toml("'" + name + "'", keys);
    }
    std::string fault(const std::string& name) {
        return error_of([&] { open(name); });
    }
    /// Flat pictures, numbered as the film's frames.
    void still(const std::string& name, int number) {
        scratch.put(name, "P5 16 16 255\n" + std::string(256, static_cast<char>(20 + 3 * number)));
    }

    Scratch scratch;
    std::string warnings;
};

struct Recipe {
    std::string name, options, file;
    std::size_t frames = frame_count;
    friend std::ostream& operator<<(std::ostream& out, const Recipe& recipe) { return out << recipe.file; }
};

class Container : public Footage, public testing::WithParamInterface<Recipe> {};

TEST_P(Container, GivesEveryFrameAtItsTimeWhetherReadThroughOrSought) {
    const Recipe& recipe = GetParam();
    film(recipe.options + " " + recipe.file);
    const auto source = open(recipe.file, recipe.name == "raw" ? "frame_rate = 30" : "");
    EXPECT_EQ(source->info().size, glm::ivec2(32, 24));
    if (recipe.file != "a.h264" && recipe.file != "a.mpg") {  // whose lengths FFmpeg can only guess
        EXPECT_NEAR(source->info().duration_s, 2, 0.15);
    }
    expect_frames(*source, recipe.frames);
    EXPECT_EQ(source->next(), nullptr);
    expect_seeking_equals_reading(*source);

    const auto slowed = open(recipe.file, "frame_rate = 25");
    const std::vector<Shot> shots = read_on(*slowed);
    ASSERT_EQ(shots.size(), recipe.frames);
    for (std::size_t index = 0; index < shots.size(); ++index) {
        ASSERT_NEAR(shots[index].time_s, static_cast<double>(index) / 25, 1e-9);
    }
    expect_seeking_equals_reading(*slowed);
    EXPECT_EQ(warnings, "");
}

INSTANTIATE_TEST_SUITE_P(
    Video, Container,
    testing::Values(Recipe{"mp4", h264, "a.mp4"}, Recipe{"matroska", h264, "a.mkv"}, Recipe{"transport", h264, "a.ts"},
                    Recipe{"raw", h264, "a.h264"}, Recipe{"avi", h264, "a.avi"}, Recipe{"flash", h264, "a.flv"},
                    Recipe{"program", "-c:v mpeg2video -q:v 1 -bf 2 -g 12 -sc_threshold 1e9", "a.mpg"},
                    Recipe{"mpeg4", "-c:v mpeg4 -q:v 1 -bf 2 -g 12 -sc_threshold 1e9", "a.avi"},
                    Recipe{"lossless", "-c:v ffv1", "a.mkv"},
                    Recipe{"fragmented", h264 + " -movflags frag_keyframe+empty_moov", "a.mp4"},
                    Recipe{"mpeg2", "-c:v mpeg2video -q:v 1 -bf 2 -g 12 -sc_threshold 1e9", "a.ts"},
                    Recipe{"open_groups", open_groups, "a.mp4"}, Recipe{"open_groups_transport", open_groups, "a.ts"},
                    Recipe{"late_mp4", h264 + " -output_ts_offset 1000", "a.mp4"},
                    Recipe{"late_matroska", h264 + " -output_ts_offset 1000", "a.mkv"},
                    Recipe{"late_transport", h264 + " -output_ts_offset 1000", "a.ts"},
                    Recipe{"wrapping_transport", h264 + " -output_ts_offset 95441.3", "a.ts"},
                    Recipe{"longer_sound", "-f lavfi -i sine=d=5 -c:a flac " + h264, "a.mkv"},
                    Recipe{"uneven_mp4", uneven + h264, "a.mp4", 45},
                    Recipe{"uneven_matroska", uneven + h264, "a.mkv", 45},
                    Recipe{"uneven_transport", uneven + h264, "a.ts", 45}),
    [](const auto& one) { return one.param.name; });

TEST_F(Footage, TimeRunsOnWhereTheClockRestartsOrLeaps) {
    film(h264 + " 1.ts", 0, 20);
    film(h264 + " -bf 0 2.ts", 20, 20);
    film(h264 + " -output_ts_offset 500 3.ts", 40, 20);
    scratch.put("a.ts", scratch.get("1.ts") + scratch.get("2.ts") + scratch.get("3.ts"));
    const auto source = open("a.ts");
    expect_frames(*source, frame_count);
    expect_seeking_equals_reading(*source);
}

TEST_F(Footage, ARecordingThatStartsBetweenKeyframesSeeksAsItReads) {
    film(h264 + " whole.mp4");
    scratch.ffmpeg("-ss 0.17 -i whole.mp4 -c copy a.mp4 -c copy -bsf:v 'noise=drop=lt(n\\,5)' -copyinkf a.ts");
    for (const char* file : {"a.mp4", "a.ts"}) {
        SCOPED_TRACE(file);
        expect_seeking_equals_reading(*open(file));
        expect_seeking_equals_reading(*open(file, "frame_rate = 25"));
    }
}

TEST(FrameClock, TimeStartsAtZeroAndRisesWhateverTheStamps) {
    for_all([] {
        FrameClock clock(0.04, 10);
        double stamp_s = any_between(-1e4, 1e4);
        double last_s = clock.time_of(stamp_s);
        RC_ASSERT(last_s == 0);
        for (int frame = 0; frame < 30; ++frame) {
            stamp_s += std::array{0.04, 0.0, -0.04, 0.5, -100.0, 1000.0}[any_int(0, 5)];
            const double time_s = clock.time_of(any_int(0, 5) == 0 ? std::nullopt : std::optional(stamp_s));
            RC_ASSERT(time_s > last_s && time_s <= last_s + 10);
            last_s = time_s;
        }
    });
}

TEST_F(Footage, ARotationTagTurnsThePictureAsFfmpegDoes) {
    for (const std::string format : {"yuv420p", "yuv420p10le"}) {
        scratch.ffmpeg(fmt::format("-f lavfi -i testsrc=s=96x72 -frames:v 1 -pix_fmt {} plain.mp4", format));
        for (const int degrees : {0, 90, 180, 270}) {
            scratch.ffmpeg(copy_turned("plain.mp4", std::to_string(degrees)) + " a.mp4");
            scratch.ffmpeg("-i a.mp4 -f rawvideo a.raw");
            const FramePtr frame = open("a.mp4")->next();
            const Planes& planes = frame->planes;
            ASSERT_EQ(planes.size, degrees % 180 == 0 ? glm::ivec2(96, 72) : glm::ivec2(72, 96));
            std::string packed;
            const auto pack = [&](const std::uint8_t* plane, int pitch, glm::ivec2 size) {
                for (int y = 0; y < size.y; ++y) {
                    packed.append(reinterpret_cast<const char*>(row_of(plane, pitch, y)), size.x * planes.sample_bytes);
                }
            };
            pack(planes.luma, planes.luma_pitch, planes.size);
            pack(planes.cb, planes.chroma_pitch, planes.chroma_size());
            pack(planes.cr, planes.chroma_pitch, planes.chroma_size());
            EXPECT_TRUE(packed == scratch.get("a.raw")) << format << " turned by " << degrees;
        }
    }
}

TEST_F(Footage, GreysAndColoursAreTheSameInEveryRangeAndPixelFormat) {
    // Thirds in black, white and red, which even a palette holds exactly.
    std::string picture = "P6 48 15 255\n";
    for (int pixel = 0; pixel < 48 * 15; ++pixel) {
        picture.append(std::array{"\0\0\0", "\xFF\xFF\xFF", "\xFF\0\0"}[pixel % 48 / 16], 3);
    }
    scratch.put("in.ppm", picture);
    const std::vector<std::pair<std::string, std::string>> formats{
        {"yuv420p", "nut"}, {"yuv444p", "nut"},  {"yuv420p10le", "nut"}, {"yuv422p12be", "nut"}, {"nv12", "nut"},
        {"yuyv422", "nut"}, {"gbrp", "nut"},     {"yuvj420p", "jpg"},    {"rgb24", "png"},       {"rgba", "png"},
        {"pal8", "png"},    {"rgb48be", "png"},  {"gray", "png"},        {"gray16be", "png"},    {"ya8", "png"},
        {"bgr24", "bmp"},   {"rgb48le", "tiff"}, {"gray16le", "tiff"}};
    std::string outputs;
    for (const auto& [format, kind] : formats) {
        outputs += fmt::format(" -pix_fmt {0} {2} {0}.{1}", format, kind, kind == "nut" ? "-c:v rawvideo" : "-q:v 1");
    }
    scratch.ffmpeg("-i in.ppm" + outputs);
    for (const auto& [format, kind] : formats) {
        SCOPED_TRACE(format);
        const FramePtr frame = open(fmt::format("{}.{}", format, kind))->next();
        const Planes& planes = frame->planes;
        const bool deep = format.ends_with("le") || format.ends_with("be");
        EXPECT_EQ(planes.sample_bytes, deep ? 2 : 1);
        EXPECT_NEAR(grey_at(planes, 8, 8), 0, 2);
        EXPECT_NEAR(grey_at(planes, 24, 8), 255, 2);
        EXPECT_NEAR(grey_at(planes, 40, 8), 0.299 * 255, 2);
        ASSERT_EQ(planes.cr == nullptr, format.starts_with("gray") || format == "ya8");
        if (planes.cr == nullptr) continue;
        const glm::ivec2 at = glm::ivec2(40, 8) >> planes.chroma_shift;
        const auto cr = static_cast<float>(planes.sample(row_of(planes.cr, planes.chroma_pitch, at.y), at.x));
        EXPECT_NEAR((cr - planes.chroma_zero) / planes.chroma_span, 0.5, 0.02);
    }
}

TEST_F(Footage, ThermalVideoKeepsEveryBitAndItsSpanIsFound) {
    scratch.ffmpeg(
        "-f lavfi -i 'color=s=64x16,format=gray16le,geq=7700+X' -frames:v 1 -c:v ffv1 a.mkv -frames:v 1 a.png");
    for (const char* file : {"a.mkv", "a.png"}) {
        const FramePtr frame = open(file)->next();
        for (int x = 0; x < 64; ++x) ASSERT_EQ(luma_at(frame->planes, x, 3), 7700 + x);
        const Levels levels = frame->planes.levels;
        EXPECT_TRUE(levels.dark <= 7700 && levels.bright >= 7763 && levels.bright - levels.dark < 512);
        EXPECT_EQ(levels.white, 65535);
    }
}

TEST_F(Footage, TheSizeMayChangeMidway) {
    film(h264 + " 1.ts", 0, 20);
    film(h264 + " 2.ts", 20, 20, "64x48");
    scratch.put("a.ts", scratch.get("1.ts") + scratch.get("2.ts"));
    const auto source = open("a.ts");
    for (int frame = 0; frame < 40; ++frame) ASSERT_EQ(source->next()->planes.size.x, frame < 20 ? 32 : 64);
    expect_seeking_equals_reading(*source);
}

TEST_F(Footage, ACutOffRecordingGivesWhatIsThereAndOneWarning) {
    for (const auto& [options, file] : {std::pair{"-c:v ffv1", "a.mkv"},
                                        {"-c:v ffv1 -g 1", "a.avi"},
                                        {"-c:v libx264 -g 1 -movflags faststart", "a.mp4"}}) {
        SCOPED_TRACE(file);
        warnings.clear();
        film(fmt::format("{} {}", options, file));
        resize_file(scratch / file, file_size(scratch / file) * 2 / 3);
        const auto source = open(file);
        const std::size_t count = read_on(*source).size();
        EXPECT_TRUE(count > 10 && count < frame_count) << count;
        source->seek(1.95);
        read_on(*source);
        EXPECT_TRUE(has_text(warnings, "cut off"));
        EXPECT_EQ(std::count(warnings.begin(), warnings.end(), '\n'), 1);
    }
}

TEST_F(Footage, DamageInTheMiddleCostsOnlyTheFramesItHits) {
    film("-c:v png a.mov");
    std::string bytes = scratch.get("a.mov");
    bytes.replace(bytes.find("IHDR", bytes.size() / 3), 4, "oops");
    scratch.put("a.mov", bytes);
    for (const int threads : {1, 4}) {
        warnings.clear();
        const auto source = open_video(scratch / "a.mov", {{}, threads, [&](const auto& text) { warnings += text; }});
        EXPECT_EQ(read_on(*source).size(), frame_count - 1U);
        EXPECT_TRUE(has_text(warnings, "is damaged"));
    }
}

TEST_F(Footage, WhatIsNoVideoIsRefusedWithThePlaceAndTheCause) {
    scratch.put("empty.mp4", "");
    scratch.put("words.mp4", "These are words.\n");
    scratch.put("notes.nfo", std::string(20'000, 'a') + '\n');
    scratch.put("bare/notes.txt", "x");
    scratch.ffmpeg("-f lavfi -i sine=d=0.1 sound.wav");
    EXPECT_EQ(fault("no.mp4"),
              fmt::format("{0}/s.toml:3: camera \"cam1\": cannot open {0}/no.mp4: no such file or directory",
                          scratch.path().string()));
    EXPECT_TRUE(has_text(fault("empty.mp4"), "empty.mp4: it is empty"));
    EXPECT_TRUE(has_text(fault("words.mp4"), "words.mp4: it is not a video"));
    EXPECT_TRUE(has_text(fault("notes.nfo"), "notes.nfo: it holds no video"));
    EXPECT_TRUE(has_text(fault("sound.wav"), "sound.wav: it holds no video"));
    EXPECT_TRUE(has_text(fault("bare"), "bare: the folder holds no pictures"));
    EXPECT_TRUE(has_text(fault("bare/*.png"), "*.png: no picture or video matches"));
    EXPECT_TRUE(has_text(fault("no/*.png"), "no: no such file"));
    EXPECT_TRUE(has_text(fault("demo:nobody"), "nobody"));
}

TEST_F(Footage, AnotherAspectRatioThanTheCalibrationsIsRefused) {
    still("a.pgm", 0);
    EXPECT_NO_THROW(open("a.pgm", "resolution = [100, 100]"));
    EXPECT_TRUE(has_text(error_of([&] { open("a.pgm", "resolution = [160, 90]"); }), "another aspect ratio"));
}

TEST_F(Footage, OddNamesAreTakenLiterally) {
    film(h264 + " a.mp4", 0, 3);
    for (const std::string name : {"a b", "caméra 北", "concat:a", "12:30", "%d", "%03d 5%", "[1]", "-i", "a?b#c*"}) {
        SCOPED_TRACE(name);
        scratch.put(name + ".mp4", scratch.get("a.mp4"));
        expect_frames(*open(name + ".mp4"), 3);
        for (const int number : {0, 1}) still(fmt::format("{0}/{0}{1}.pgm", name, number), number);
        expect_frames(*open(name, "frame_rate = 30"), 2);
        expect_frames(*open(name + "/*.pgm", "frame_rate = 30"), 2);
    }
}

TEST_F(Footage, StillsComeInNaturalOrderFromAFolderAGlobOrAList) {
    for (int number = 0; number < 12; ++number)
        still(fmt::format("d/shot{}.{}", number, number == 4 ? "PGM" : "pgm"), number);
    scratch.put("d/notes.txt", "x");
    scratch.put("d/._shot1.pgm", "x");
    expect_frames(*open("d", "frame_rate = 5"), 12, 5);
    expect_frames(*open("d/shot[0-3].pgm", "frame_rate = 5"), 4, 5);
    expect_seeking_equals_reading(*open("d/", "frame_rate = 5"));
    const std::vector<Shot> listed = read_on(*open_toml("['d/shot7.pgm', 'd/shot2.pgm']", "frame_rate = 5"));
    ASSERT_EQ(listed.size(), 2U);
    EXPECT_EQ(listed[0].number, 7);
    EXPECT_EQ(warnings, "");

    EXPECT_DOUBLE_EQ(open("d", "frame_rate = 30")->info().duration_s, 0.4);
    EXPECT_TRUE(has_text(error_of([&] { open_toml("['d/shot1.pgm', 'd/no.pgm']", "frame_rate = 5"); }),
                         "no.pgm: no such file"));
}

TEST_F(Footage, ADamagedStillIsLeftOutAndTheRestKeepTheirTimes) {
    for (const int number : {0, 2}) still(fmt::format("d/{}.pgm", number), number);
    scratch.put("d/1.pgm", "junk");
    expect_frames(*open("d", "frame_rate = 30"), 2);
    EXPECT_TRUE(has_text(warnings, "1.pgm"));
}

TEST_F(Footage, StillsKeepTheirTimesAcrossAGapWhetherReadThroughOrSought) {
    for (int number = 0; number < frame_count; number += number % 12 == 5 ? 4 : 1) {
        still(fmt::format("counted/{}.pgm", number), number);
        still(fmt::format("timed/{}.pgm", 1.7e9 + number / 30.0), number);
    }
    for (const auto& source : {open("counted", "frame_rate = 30"), open("timed")}) {
        EXPECT_NEAR(source->info().frame_rate, 30, 1e-3);
        EXPECT_NEAR(source->info().duration_s, 2, 1e-3);
        expect_frames(*source, 45);
        expect_seeking_equals_reading(*source);
    }
    EXPECT_EQ(warnings, "");
}

TEST_F(Footage, StillsAreClipsWhereMoreThanAFewAreMissing) {
    for (const int number : {0, 1, 2, 5, 6, 7, 8, 50, 51, 52}) still(fmt::format("a/{}.pgm", number), number);
    const std::vector<Clip> clips = *open("a", "frame_rate = 10")->info().clips;
    ASSERT_EQ(clips.size(), 2U);
    EXPECT_NEAR(clips[0].end_s, 0.9, 1e-9);
    EXPECT_EQ(std::tuple(clips[1].start_s, clips[1].name), std::tuple(5.0, "50.pgm"));
}

TEST_F(Footage, FootageWithoutAClockIsRefusedUntilItHasAFrameRate) {
    film(h264 + " a.h264 -c:v libx265 -x265-params log-level=0:qp=4 a.hevc -q:v 1 -f mjpeg a.mjpeg -f mpjpeg a.mjpg", 0,
         3);
    for (const int number : {0, 1, 2}) still(fmt::format("d/{}.pgm", number), number);
    for (const char* name : {"a.h264", "a.hevc", "a.mjpeg", "a.mjpg", "d"}) {
        EXPECT_TRUE(has_text(fault(name), "set frame_rate")) << name;
        const std::vector<Shot> shots = read_on(*open(name, "frame_rate = 8"));
        ASSERT_EQ(shots.size(), 3U) << name;
        EXPECT_EQ(shots[2].time_s, 0.25) << name;
    }
    expect_frames(*open("d/0.pgm"), 1);
}

TEST_F(Footage, SlowMotionAndTimeLapseRunAtTheRateOfCapture) {
    film(h264 + " whole.mp4");
    const auto tagged = [&](double slowdown, const char* rate) {
        scratch.ffmpeg(
            fmt::format("-itsscale {} -i whole.mp4 -c copy -movflags use_metadata_tags "
                        "-metadata com.android.capture.fps={} a.mp4",
                        slowdown, rate));
        return open("a.mp4");
    };
    for (const auto& [slowdown, rate] : {std::pair{4.0, "30.000000"}, {0.5, "30"}, {1.0, "31"}, {1.0, "fast"}}) {
        const auto source = tagged(slowdown, rate);
        EXPECT_NEAR(source->info().frame_rate, 30, 1e-3);
        EXPECT_NEAR(source->info().duration_s, 2, 0.1);
        expect_frames(*source, frame_count);
        expect_seeking_equals_reading(*source);
    }
    EXPECT_EQ(warnings, "");
}

TEST_F(Footage, APhoneThatFilmsSlowerInDimLightIsNotTakenForSlowMotion) {
    film(h264 + " whole.mp4");
    const auto tagged = [&](int slowdown, int rate) {
        scratch.ffmpeg(
            fmt::format("-itsscale {} -i whole.mp4 -f lavfi -i anullsrc=d=1 -c:v copy -movflags use_metadata_tags "
                        "-metadata com.android.capture.fps={} a.mp4",
                        slowdown, rate));
        return open("a.mp4");
    };
    expect_frames(*tagged(2, 30), frame_count, 15);
    expect_frames(*tagged(1, 120), frame_count, 120);
}

TEST_F(Footage, SeveralVideosAreOneRecording) {
    for (const std::string kind : {"mp4", "mkv", "ts", "avi", "h264"}) {
        SCOPED_TRACE(kind);
        create_directory(scratch / kind);
        for (const int part : {0, 1, 2}) film(fmt::format("{0} {1}/{2}.{1}", h264, kind, 9 + part), 20 * part, 20);
        still(kind + "/thumbnail.pgm", 0);
        const std::string keys = kind == "h264" ? "frame_rate = 30" : "";
        for (const auto& source : {open(kind, keys), open(fmt::format("{0}/*.{0}", kind), keys),
                                   open_toml(fmt::format("['{0}/9.{0}', '{0}/10.{0}', '{0}/11.{0}']", kind), keys)}) {
            EXPECT_NEAR(source->info().duration_s, 2, 1e-3);
            expect_frames(*source, frame_count);
            expect_seeking_equals_reading(*source);
        }
    }
    EXPECT_EQ(warnings, "");
    EXPECT_TRUE(has_text(error_of([&] { open_toml("['ts/9.ts', 'ts/thumbnail.pgm']"); }), "both a video"));

    scratch.put("mp4/11.mp4", "unfinished");
    expect_frames(*open("mp4"), 40);
    EXPECT_TRUE(has_text(warnings, "11.mp4"));
    scratch.put("mp4/12.mp4", scratch.get("mp4/9.mp4"));
    EXPECT_TRUE(has_text(fault("mp4"), "11.mp4"));
}

TEST_F(Footage, TheEndOfALongChapterIsFoundExactly) {
    for (const char* kind : {"mp4", "mkv", "ts"}) {
        scratch.ffmpeg(fmt::format("-f lavfi -i color=s=32x24:r=10:d=25 {} a.{}", h264, kind));
        EXPECT_NEAR(open_toml(fmt::format("['a.{0}', 'a.{0}']", kind))->info().duration_s, 50, 1e-3) << kind;
    }
}

TEST_F(Footage, AGapBetweenVideosIsKeptWhereTheirOwnTimesShowIt) {
    const std::string created = "-metadata creation_time=2024-05-01T12:00:0";
    const std::vector<std::pair<std::string, std::string>> pairs{
        {created + "0Z 0/b.mp4", created + "2Z 0/a.mp4"},
        {"-timecode 10:00:00:00 1/a.mov", "-timecode 10:00:02:00 1/b.mov"},
        {"-output_ts_offset 7 2/a.ts", "-output_ts_offset 9 2/b.ts"},
        {"3/20240501_125959.mkv", "3/20240501_130001.mkv"}};
    for (const auto& [before, after] : pairs) {
        SCOPED_TRACE(before);
        const std::string folder = before.substr(before.rfind('/') - 1, 1);
        create_directory(scratch / folder);
        film(fmt::format("{} {}", h264, before), 0, 20);
        film(fmt::format("{} {}", h264, after), 60, 10);
        const auto source = open(folder);
        expect_frames(*source, 30);
        expect_seeking_equals_reading(*source);
        const std::vector<Clip>& clips = *source->info().clips;
        ASSERT_EQ(clips.size(), 2U);
        EXPECT_NEAR(clips[0].end_s, 20 / 30.0, 2e-3);
        EXPECT_NEAR(clips[1].start_s, 2, 2e-3);
        EXPECT_TRUE(after.ends_with("/" + clips[1].name));
    }
    // Whole seconds cannot show a shorter gap.
    film(fmt::format("{} {}1Z 0/a.mp4", h264, created), 20, 10);
    expect_frames(*open("0"), 30);
}

TEST_F(Footage, ChaptersThatShareTheirRecordingsTimeDoNotLengthenTheGapAfterIt) {
    const std::string created = h264 + " -metadata creation_time=2024-05-01T12:00:0";
    create_directory(scratch / "d");
    film(created + "0Z d/GX010042.MP4", 0, 10);
    film(created + "0Z d/GX020042.MP4", 10, 10);
    film(created + "2Z d/GX010043.MP4", 60, 10);
    expect_frames(*open("d"), 30);
}

TEST_F(Footage, PixelsAreMadeSquareUnlessTheLensWasCalibratedOnThem) {
    scratch.ffmpeg("-f lavfi -i 'color=s=48x36,geq=20+4*X:128:128,setsar=4/3' -frames:v 1 -qp 0 a.mp4");
    scratch.ffmpeg(copy_turned("a.mp4", "90") + " turned.mp4");
    for (const char* keys : {"", "resolution = [128, 72]", "intrinsics = [50, 50, 31.5, 17.5]"}) {
        const FramePtr frame = open("a.mp4", keys)->next();
        ASSERT_EQ(frame->planes.size, glm::ivec2(64, 36));
        for (const int x : {8, 32, 56}) EXPECT_NEAR(luma_at(frame->planes, x, 9), 20 + 4 * ((x + 0.5) * 0.75 - 0.5), 1);
    }
    EXPECT_EQ(open("turned.mp4", "resolution = [36, 64]")->info().size, glm::ivec2(36, 64));
    EXPECT_EQ(open("a.mp4", "resolution = [48, 36]\nintrinsics = [30, 40, 23, 17]")->info().size, glm::ivec2(48, 36));
    EXPECT_TRUE(has_text(error_of([&] { open("a.mp4", "resolution = [48, 36]"); }), "it shows 64 x 36"));
}

TEST_F(Footage, WithoutAResolutionTheFocalLengthsShowWhichPixelsWereCalibrated) {
    scratch.ffmpeg("-f lavfi -i color=s=150x120,setsar=16/15 -frames:v 1 a.mp4");
    // Each centre is nearer to the middle of the other width.
    EXPECT_EQ(open("a.mp4", "intrinsics = [187.5, 200, 78, 59.5]")->info().size, glm::ivec2(150, 120));
    EXPECT_EQ(open("a.mp4", "intrinsics = [200, 200, 76, 59.5]")->info().size, glm::ivec2(160, 120));
}

TEST_F(Footage, PaddingIsCutAndNotScaledIn) {
    scratch.ffmpeg("-f lavfi -i 'color=s=160x96,geq=20+2*Y:128:128' -frames:v 1 -qp 0 a.mp4");
    for (const char* keys : {"resolution = [160, 90]", "resolution = [1920, 1080]"}) {
        const FramePtr frame = open("a.mp4", keys)->next();
        ASSERT_EQ(frame->planes.size, glm::ivec2(160, 90));
        EXPECT_EQ(luma_at(frame->planes, 0, 89), 20 + 2 * 89);
    }
    scratch.ffmpeg(copy_turned("a.mp4", "180") + " turned.mp4");
    EXPECT_EQ(luma_at(open("turned.mp4", "resolution = [160, 90]")->next()->planes, 0, 0), 20 + 2 * 89);
    EXPECT_EQ(open("a.mp4", "resolution = [150, 90]")->info().size, glm::ivec2(160, 96)) << "it is only larger";

    scratch.put("hd.pgm", "P5 1920 1088 255\n" + std::string(std::size_t{1920} * 1088, 'a'));
    EXPECT_EQ(open("hd.pgm")->info().size.y, 1080);
    EXPECT_EQ(open("hd.pgm", "resolution = [1920, 1088]")->info().size.y, 1088);
}

TEST_F(Footage, EachFieldOfInterlacedVideoIsAPictureWithItsOwnTime) {
    for (const char* order : {"tff", "bff"}) {
        for (const char* file : {"a.ts", "a.mp4"}) {
            SCOPED_TRACE(fmt::format("{} {}", order, file));
            film(fmt::format("-vf interlace=scan={}:lowpass=off -flags +ilme+ildct {} -qp 4 {}", order, h264, file), 0,
                 frame_count, "32x32");
            const auto source = open(file);
            EXPECT_NEAR(source->info().frame_rate, 30, 1e-3);
            const FramePtr first = source->next();
            for (int y = 0; y < 32; ++y) ASSERT_EQ(luma_at(first->planes, 8, y), 20);
            expect_frames(*source, frame_count - 1);
            expect_seeking_equals_reading(*source);
        }
    }
}

/// Flat pages of 16 x 16 pixels, numbered as the film's frames. Each is its samples and then its directory.
std::string tiff_stack(int first, int count, int bits, bool is_tiled = false, bool is_inverted = false) {
    std::string bytes("II*\0", 4);
    const auto add = [&](std::size_t value, int size) {
        for (int at = 0; at < size; ++at) bytes += static_cast<char>(value >> (8 * at));
    };
    const std::size_t length = 32 * static_cast<std::size_t>(bits);
    for (int page = first; page < first + count; ++page) {
        const std::size_t start = bytes.size() + 4;
        add(start + length, 4);
        for (int pixel = 0; pixel < 256; ++pixel) add(is_inverted ? 235 - 3 * page : 20 + 3 * page, bits / 8);
        std::map<int, std::size_t> tags{{256, 16}, {257, 16}, {258, bits}, {262, is_inverted ? 0 : 1}};
        if (is_tiled) tags.insert({{322, 16}, {323, 16}, {324, start}, {325, length}});
        if (!is_tiled) tags.insert({{273, start}, {279, length}});
        add(tags.size(), 2);
        for (const auto& [tag, value] : tags) {
            for (const auto& [part, size] : {std::pair<std::size_t, int>{tag, 2}, {4, 2}, {1, 4}, {value, 4}})
                add(part, size);
        }
    }
    add(0, 4);
    return bytes;
}

TEST_F(Footage, EveryPageOfATiffStackIsAFrame) {
    scratch.put("a.tif", tiff_stack(0, frame_count, 8));
    scratch.put("deep.tiff", tiff_stack(0, frame_count, 16));
    scratch.put("tiled.tif", tiff_stack(0, frame_count, 16, true));
    scratch.put("inverted.tif", tiff_stack(0, frame_count, 8, false, true));
    scratch.put("d/part1.tif", tiff_stack(0, 40, 8));
    scratch.put("d/part2.tif", tiff_stack(40, 20, 8));
    for (const char* name : {"a.tif", "deep.tiff", "tiled.tif", "inverted.tif", "d"}) {
        SCOPED_TRACE(name);
        const auto source = open(name, "frame_rate = 30");
        expect_frames(*source, frame_count);
        expect_seeking_equals_reading(*source);
        EXPECT_TRUE(has_text(fault(name), "set frame_rate"));
    }
    EXPECT_EQ(warnings, "");
    resize_file(scratch / "a.tif", file_size(scratch / "a.tif") / 2 + 100);
    expect_frames(*open("a.tif", "frame_rate = 30"), 30);
    EXPECT_TRUE(has_text(warnings, "cut off"));
}

TEST(NaturalOrder, ComparesRunsOfDigitsAsNumbersOfAnyLength) {
    const std::vector<std::string> names{
        "1", "a", "a01", "a1", "A2", "a2", "a2_9", "a2_10", "a10", "a99999999999999999999", "a100000000000000000000",
        "b", "é"};
    for (std::size_t a = 0; a < names.size(); ++a) {
        for (std::size_t b = 0; b < names.size(); ++b) {
            EXPECT_EQ(naturally_before(names[a], names[b]), a < b) << names[a] << ", " << names[b];
        }
    }
}

TEST_F(Footage, BuffersAreReusedButNeverWhileAFrameIsHeld) {
    film("-pix_fmt yuyv422 -c:v rawvideo a.nut");
    const auto source = open("a.nut");
    const FramePtr held = source->next();
    std::set<const std::uint8_t*> buffers;
    while (const FramePtr frame = source->next()) buffers.insert(frame->planes.luma);
    EXPECT_EQ(buffers.size(), 1U);
    EXPECT_EQ(luma_at(held->planes, 0, 0), 20);
}

TEST_F(Footage, ASideFileTimesVideosStreamsChaptersAndStills) {
    // Frame N is at N / 20 s, and the uneven film lacks some.
    std::string times = "# timecode format v2\n";
    for (int frame = 0; frame < frame_count; ++frame) {
        if (frame < 20 || frame > 39 || frame % 4 == 0) times += fmt::format("{}.000\n", 50 * frame);
    }
    scratch.put("t.pts", times);
    create_directory(scratch / "stills");
    create_directory(scratch / "parts");
    for (const std::string& output : {h264 + " a.mp4", h264 + " a.h264"}) film(uneven + output);
    film(uneven + h264 + " -bf 0 -f segment -segment_frames 24 -reset_timestamps 1 parts/%d.mp4");
    for (int frame = 0, count = 0; frame < frame_count; ++frame) {
        if (frame < 20 || frame > 39 || frame % 4 == 0) still(fmt::format("stills/{}.pgm", count++), frame);
    }
    for (const char* name : {"a.mp4", "a.h264", "parts", "stills"}) {
        SCOPED_TRACE(name);
        const auto source = open(name, "timestamps = 't.pts'");
        EXPECT_NEAR(source->info().frame_rate, 20, 1e-9);
        EXPECT_NEAR(source->info().duration_s, 3, 1e-9);
        expect_frames(*source, 45, 20);
        expect_seeking_equals_reading(*source);
        scratch.put("long.pts", times + "5000\n");
        EXPECT_TRUE(has_text(error_of([&] { open(name, "timestamps = 'long.pts'"); }),
                             "long.pts has 46 times, but there are 45 frames"));
    }
    EXPECT_EQ(warnings, "");
    EXPECT_TRUE(has_text(error_of([&] { open("a.mp4", "timestamps = 'absent.csv'"); }), "absent.csv"));
    EXPECT_TRUE(has_text(error_of([&] { open("demo:north", "timestamps = 't.pts'"); }), "its own times"));
}

TEST_F(Footage, FrameNumbersAreRefusedForAVideo) {
    film(h264 + " a.mp4", 0, 2);
    EXPECT_TRUE(has_text(error_of([&] { open("a.mp4", "frame_rate = 30\nframe_numbers = [0, 5]"); }),
                         "frame_numbers go only with several stills"));
}

TEST_F(Footage, ItsTagsGiveTheTimeOfDayOfItsFirstFrame) {
    const auto utc_of = [&](const std::string& tags) {
        film(h264 + " -movflags use_metadata_tags " + tags + " a.mp4");
        return open("a.mp4")->info().utc_zero_s.value_or(0);
    };
    constexpr double tagged_s = 1714566659;
    const std::string created = "-metadata creation_time=2024-05-01T12:30:59Z";
    EXPECT_EQ(utc_of(created), tagged_s);
    EXPECT_EQ(utc_of(created + " -metadata com.android.version=14"), tagged_s - 2);
    EXPECT_EQ(utc_of(created + " -metadata com.apple.quicktime.creationdate=2024-05-01T14:29:59+0200"), tagged_s - 60);
    EXPECT_EQ(utc_of("-metadata creation_time=2000-01-01T00:00:05Z"), 0);
    EXPECT_EQ(utc_of(""), 0);
}

}  // namespace
}  // namespace vs::test
