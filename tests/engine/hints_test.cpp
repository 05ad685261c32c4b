// What refine takes from the tags and the sound of phones' videos.
#include <fmt/ranges.h>
#include <glm/geometric.hpp>

#include "engine/load_scene.hpp"
#include "engine/refine/refine.hpp"
#include "engine/refine/tagged_places.hpp"
#include "tests/calibrate/sky.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

using refine::tagged_places;
using refine::TaggedPlaces;

const GeoSite field{{47.3, 8.5, 400}, Heights::sea};

std::string joined(const std::vector<std::string>& notes) {
    return fmt::format("{}", fmt::join(notes, "\n"));
}

struct Tagged {
    Scene scene;
    std::vector<std::optional<VideoTags>> tags;

    Tagged(const std::vector<glm::dvec3>& positions, bool has_heights) {
        for (const glm::dvec3 position : positions) {
            const Geodetic place = field.to_geodetic(position);
            scene.cameras.push_back(
                {.name = fmt::format("cam{}", tags.size()), .source = {"a.mov"}, .has_position = false});
            tags.emplace_back(VideoTags{
                GpsFix{place.latitude, place.longitude, has_heights ? std::optional(place.height) : std::nullopt, 5}});
        }
    }
    [[nodiscard]] TaggedPlaces places() const { return tagged_places(scene, tags); }
};

TEST(TaggedPlaces, MakeASiteAndLeaveOutATagFromElsewhere) {
    const TaggedPlaces found = Tagged({{0, 0, 0}, {80, 0, 3}, {0, 60, -3}, {9e4, 0, 0}}, true).places();
    ASSERT_EQ(found.cameras.size(), 3);
    const glm::dvec3 second = field.to_world(found.site.value().to_geodetic(found.cameras.at(1).position));
    // Heights that differ by less than their noise are taken to be the same.
    EXPECT_LT(glm::distance(second, {80, 0, 0}), 0.01);
}

TEST(TaggedPlaces, GiveNothingIfTheyAreCloserThanTheirErrors) {
    const TaggedPlaces found = Tagged({{0, 0, 0}, {11, 0, 0}, {0, 8, 0}}, true).places();
    EXPECT_TRUE(found.cameras.empty() && !found.site);
    EXPECT_TRUE(has_text(joined(found.notes), "too close together"));
}

TEST(TaggedPlaces, WithoutHeightsMakeNoSiteAndAreLessSure) {
    const TaggedPlaces found = Tagged({{0, 0, 0}, {300, 0, 20}}, false).places();
    EXPECT_FALSE(found.site);
    EXPECT_GT(found.cameras.at(1).error_m, 10);
    EXPECT_TRUE(has_text(joined(found.notes), "The tags have no heights"));
}

TEST(TaggedPlaces, GiveWayToTheUsersPositions) {
    Tagged tagged({{0, 0, 0}, {80, 0, 0}, {0, 60, 0}}, true);
    tagged.scene.cameras[0].has_position = true;
    EXPECT_TRUE(tagged.places().cameras.empty());
    tagged.scene.site = field;
    const TaggedPlaces found = tagged.places();
    EXPECT_FALSE(found.site || found.cameras.contains(0));
    EXPECT_LT(glm::distance(found.cameras.at(2).position, {0, 60, 0}), 0.01);
}

/// Four phones film for 8 s. The first has run for `lead_s` by then.
class Phones : public testing::Test {
protected:
    Scene film(double lead_s, const std::function<std::string(std::size_t)>& arguments) {
        Scene scene = load_scene(sky_.write(folder_.path()));
        for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
            SceneCamera& camera = scene.cameras[index];
            folder_.ffmpeg(fmt::format(
                "-i {0}.y4m {1} -vf tpad=start_duration={2}:start_mode=clone -shortest -c:v libx264 -preset ultrafast "
                "-qp 10 -g 30 -pix_fmt yuv420p -c:a pcm_s16le -movflags use_metadata_tags {0}.mov",
                camera.name, arguments(index), index == 0 ? lead_s : 0));
            camera = {.name = camera.name, .source = {camera.name + ".mov"}, .has_position = false, .has_aim = false};
        }
        return scene;
    }

    static std::string gps_tag(glm::dvec3 position) {
        const Geodetic place = field.to_geodetic(position);
        return fmt::format(" -metadata com.apple.quicktime.location.ISO6709={:+08.4f}{:+09.4f}{:+08.3f}/",
                           place.latitude, place.longitude, place.height);
    }
    [[nodiscard]] glm::dvec3 position(std::size_t index) const { return sky_.truth[index].camera.pose.position; }

    Scratch folder_;
    Sky sky_{
        {.cameras = 4, .seconds = 8, .aim_error_deg = 0, .clock_error_s = 0, .noise_px = 0, .speed = 2, .shrink = 2},
        1};
};

TEST_F(Phones, AreFoundOnTheEarthFromTheirTagsAndSoundThoughOneBeganLongBefore) {
    constexpr double lead_s = 20;
    const Scene scene = film(lead_s, [&](std::size_t index) {
        return fmt::format(
            "-filter_complex anoisesrc=r=8000:seed=1,atrim=start={},asetpts=PTS-STARTPTS {} -metadata "
            "com.apple.quicktime.camera.focal_length.35mm_equivalent={:.0f}",
            index == 0 ? 0 : lead_s, gps_tag(position(index)), 36 * sky_.truth[index].focal_px() / 480);
    });
    // Only the sound can lead so short a watch to the flights.
    const Refinement result = refine_scene(scene, {.duration_s = 9});
    const std::string notes = joined(result.notes);
    EXPECT_TRUE(has_text(notes, R"(sound gave a rough clock for "cam1", "cam2", "cam3")"));
    EXPECT_TRUE(has_text(notes, "lens tags gave"));
    EXPECT_TRUE(result.scene.rig.knows_scale && result.scene.rig.knows_north && takes_distance(result.scene));
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        const SceneCamera& camera = result.scene.cameras[index];
        const glm::dvec3 found = field.to_world(result.scene.site.value().to_geodetic(camera.pose.position));
        EXPECT_LT(glm::distance(found, position(index)), 12) << index;
        EXPECT_GT(camera.position_error_m.value(), 1);
        EXPECT_NEAR(camera.time_offset_s, index == 0 ? 0 : lead_s, 0.01);
        EXPECT_NEAR(make_lens(camera.calibration, {480, 270}).focal.x / sky_.truth[index].focal_px(), 1, 0.03);
    }
}

TEST_F(Phones, AreFoundThoughEveryTagIsWrong) {
    const Scene scene = film(0, [&](std::size_t index) {
        return fmt::format(
            "{} -metadata creation_time=2024-05-01T10:0{}:00Z -metadata "
            "com.apple.quicktime.camera.focal_length.35mm_equivalent=400",
            gps_tag(position(index < 2 ? 1 - index : index)), index);
    });
    const Refinement result = refine_scene(scene);
    EXPECT_TRUE(has_text(joined(result.notes), "GPS tags do not fit the flights"));
    EXPECT_FALSE(result.scene.site || result.scene.rig.knows_scale || result.scene.rig.knows_north);
    for (const SceneCamera& camera : result.scene.cameras) EXPECT_NEAR(camera.time_offset_s, 0, 0.01);
}

}  // namespace
}  // namespace vs::test
