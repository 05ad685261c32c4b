// The tags and the sound of videos, which come from the ffmpeg program.
#include <fmt/format.h>

#include "io/video/sound.hpp"
#include "io/video/tags.hpp"
#include "io/video/track_keys.hpp"
#include "tests/support/property.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

const std::string grey = "-f lavfi -i color=gray:s=32x32:r=1";
const std::string focal_key = "com.apple.quicktime.camera.focal_length.35mm_equivalent";

TEST(GpsTags, AreReadInEveryFormOfTheStandard) {
    const GpsFix apple = fix_in("+36.1318-115.1517+621.989/").value();
    EXPECT_DOUBLE_EQ(apple.latitude, 36.1318);
    EXPECT_DOUBLE_EQ(apple.longitude, -115.1517);
    EXPECT_EQ(apple.height_m, 621.989);
    EXPECT_NEAR(apple.error_m, 3.2, 0.1);
    EXPECT_EQ(fix_in("+31.5590+035.4732-430.5CRSWGS_84/").value().height_m, -430.5);
    EXPECT_FALSE(fix_in("+51.2726-000.8460/").value().height_m);
    EXPECT_FALSE(fix_in("+51.2726-000.8460+000.000/").value().height_m);
    EXPECT_NEAR(fix_in("-3351.5+15112.5/").value().latitude, -(33 + 51.5 / 60), 1e-9);
    EXPECT_NEAR(fix_in("+404121.5-0740240.2/").value().longitude, -(74 + 2 / 60.0 + 40.2 / 3600), 1e-9);
    for (const char* wrong : {"", "Paris", "+48.85", "+00.0000+000.0000/", "+91.0+002.0/", "+48.0+181.0/",
                              "+4861.0+00200.0/", "+48.8.5+002.2/", "++/", "+nan+inf/"})
        EXPECT_FALSE(fix_in(wrong)) << wrong;
}

TEST(GpsTags, ComeBackToWithinTheirDigits) {
    for_all([] {
        const double latitude = any_between(-90, 90);
        const double longitude = any_between(0.01, 180) * (any_int(0, 1) == 0 ? -1 : 1);
        const GpsFix fix = fix_in(fmt::format("{:+08.4f}{:+09.4f}/", latitude, longitude)).value();
        RC_ASSERT(std::abs(fix.latitude - latitude) < 5.1e-5);
        RC_ASSERT(std::abs(fix.longitude - longitude) < 5.1e-5);
    });
}

TEST(VideoTags, AreThoseOfAnIphoneOrOfAndroid) {
    const Scratch folder;
    folder.ffmpeg(grey + " -t 2 -movflags use_metadata_tags -metadata " + focal_key +
                  "=26 -metadata com.apple.quicktime.location.ISO6709=+36.1318-115.1517+621.989/"
                  " -metadata com.apple.quicktime.location.accuracy.horizontal=21.307141"
                  " -metadata com.apple.quicktime.creationdate=2024-01-08T15:06:17-0800 apple.mov");
    const VideoTags apple = read_tags(folder / "apple.mov");
    EXPECT_EQ(apple.fix.value().height_m, 621.989);
    EXPECT_NEAR(apple.fix.value().error_m, 21.5, 0.1);
    EXPECT_EQ(apple.focal_35mm, 26);
    EXPECT_EQ(apple.utc_start_s, 1704755177);
    EXPECT_NEAR(apple.length_s, 2, 0.01);

    folder.ffmpeg(grey + " -t 2 -metadata location=+46.4362+030.7044/ android.mp4 -t 2 plain.mp4");
    const GpsFix android = read_tags(folder / "android.mp4").fix.value();
    EXPECT_NEAR(android.longitude, 30.7044, 1.1e-4);
    EXPECT_FALSE(android.height_m);
    EXPECT_NEAR(android.error_m, 5.9, 0.1);
    const VideoTags plain = read_tags(folder / "plain.mp4");
    EXPECT_FALSE(plain.fix || plain.focal_35mm || plain.utc_start_s);
}

std::string number(std::size_t value) {
    return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U), static_cast<char>(value >> 8U),
            static_cast<char>(value)};
}

std::string box(const std::string& kind, const std::string& contents) {
    return number(contents.size() + 8) + kind + contents;
}

std::string movie_with(std::size_t type, const std::string& value) {
    const std::string keys = number(0) + number(2) + box("mdta", "lens_model") + box("mdta", focal_key);
    const std::string items = box(number(1), box("data", number(1) + number(0) + "back camera")) +
                              box(number(2), box("data", number(type) + number(0) + value));
    return box("ftyp", "qt  ") + box("mdat", "pictures") +
           box("moov", box("trak", box("tkhd", "")) +
                           box("trak", box("meta", box("hdlr", "mdta") + box("keys", keys) + box("ilst", items))));
}

TEST(VideoTags, AreFoundInsideATrackHoweverTheFileIsDamaged) {
    const Scratch folder;
    EXPECT_EQ(track_key_of(folder.put("a.mov", movie_with(21, number(120))), focal_key), "120");
    const std::string movie = movie_with(1, "24");
    EXPECT_EQ(track_key_of(folder.put("a.mov", movie), focal_key), "24");
    EXPECT_FALSE(track_key_of(folder / "a.mov", "absent"));
    EXPECT_FALSE(track_key_of(folder / "absent.mov", focal_key));
    for_all([&] {
        std::string damaged = movie;
        damaged[static_cast<std::size_t>(any_int(0, static_cast<int>(movie.size()) - 3))] =
            static_cast<char>(any_int(0, 255));
        RC_ASSERT(track_key_of(folder.put("a.mov", damaged), focal_key).value_or("").size() <= 5U);
    });
}

class Sounds : public testing::Test {
protected:
    /// A video of what `source` gives from `from_s` on, under a wind of its own.
    SoundPrint heard(const std::string& source, double from_s, double length_s, double wind,
                     const std::string& output = "-c:a aac a.mp4") {
        folder_.ffmpeg(fmt::format(
            "-y {} -filter_complex \"{},atrim=start={},asetpts=PTS-STARTPTS[a];anoisesrc=r=16000:a={}:seed={}[b];"
            "[a][b]amix\" -t {} {}",
            grey, source, from_s, wind, ++seed_, length_s, output));
        return hear(folder_ / output.substr(output.rfind(' ') + 1));
    }

    static std::string noise(int seed) { return fmt::format("anoisesrc=r=16000:a=0.2:seed={}", seed); }
    /// At uneven times, about every other second.
    static std::string claps(int seed) {
        return fmt::format("{},volume='lt(mod(abs(sin(floor(t*16)*{}.37))*9973,1),0.03)':eval=frame", noise(seed),
                           seed);
    }

    Scratch folder_;
    int seed_ = 100;
};

TEST_F(Sounds, GiveAnOffsetOfMinutesThroughWindAndAcrossFormats) {
    const SoundPrint first = heard(noise(1), 0, 170, 0.2, "-c:a pcm_s16le a.mov");
    const SoundPrint second = heard(noise(1), 143.31, 40, 0.2, "-ar 44100 -ac 2 -c:a aac b.mp4");
    EXPECT_NEAR(match_sounds(first, second).value().later_s, 143.31, 0.02);
    EXPECT_NEAR(match_sounds(second, first).value().later_s, -143.31, 0.02);
    const SoundPrint streamed = heard(noise(1), 20.5, 15, 0.1, "-c:v libx264 -c:a ac3 -ar 48000 c.ts");
    EXPECT_NEAR(match_sounds(first, streamed).value().later_s, 20.5, 0.04);
}

TEST_F(Sounds, OfClapsGiveAnOffset) {
    const SoundPrint first = heard(claps(1), 0, 30, 0.03);
    EXPECT_NEAR(match_sounds(first, heard(claps(1), 7.7, 30, 0.03)).value().later_s, 7.7, 0.02);
}

TEST_F(Sounds, GiveNoneIfTheyAreUnrelatedSilentOrRepeat) {
    const std::string output = "-c:a pcm_s16le a.mov";
    const std::vector<SoundPrint> prints{heard(noise(1), 0, 20, 0.1, output),  heard(noise(2), 0, 20, 0.1, output),
                                         heard(claps(3), 0, 30, 0.01, output), heard(claps(4), 0, 30, 0.01, output),
                                         heard(claps(5), 0, 10, 0.01, output), heard("anullsrc", 0, 10, 0, output)};
    for (std::size_t a = 0; a < prints.size(); ++a) {
        ASSERT_FALSE(prints[a].bands.empty());
        for (std::size_t b = 0; b < a; ++b) EXPECT_FALSE(match_sounds(prints[a], prints[b])) << a << ", " << b;
    }
    EXPECT_FALSE(match_sounds(prints.back(), prints.back()));
    const std::string ticking = "sine=f=440:beep_factor=4";
    EXPECT_FALSE(match_sounds(heard(ticking, 0, 20, 0.01, output), heard(ticking, 3.3, 20, 0.01, output)));
    folder_.ffmpeg(grey + " -t 5 mute.mp4");
    EXPECT_TRUE(hear(folder_ / "mute.mp4").bands.empty());
}

}  // namespace
}  // namespace vs::test
