#include "io/export/tracks.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <glm/geometric.hpp>

#include "core/geometry/geoid.hpp"
#include "scene/degrees.hpp"
#include "scene/scene.hpp"
#include "tests/support/process.hpp"
#include "tests/support/property.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

/// On the equator a metre east is 1 / a radians, and a metre north 1 / (a (1 - e^2)).
constexpr double degrees_east = 57.29577951308232 / 6378137;
constexpr double degrees_north = degrees_east / (1 - 0.00669437999014);
/// The geoid's height at latitude and longitude 0, as EGM96's grid has it.
constexpr double sea_at_zero = 17.16;

TEST(GeoSite, AxesAreEastNorthAndUp) {
    const Geodetic place = GeoSite{}.to_geodetic({100, -200, 0});
    EXPECT_NEAR(place.longitude, 100 * degrees_east, 1e-10);
    EXPECT_NEAR(place.latitude, -200 * degrees_north, 1e-10);
    // A quarter of the way round the equator, up is the site's east.
    const glm::dvec3 far = GeoSite{}.to_world({0, 90, 5});
    EXPECT_LT(glm::distance(far, {6378142, 0, -6378137}), 1e-6);
    EXPECT_LT(glm::distance(GeoSite{}.world_from_local(far)[2], {1, 0, 0}), 1e-12);
}

TEST(GeoSite, AnyPointComesBack) {
    for_all([] {
        const GeoSite site{{any_between(-90, 90), any_between(-180, 180), any_between(-400, 9000)},
                           static_cast<Heights>(any_int(0, 1))};
        const glm::dvec3 point = any_in_cube(1e5);
        RC_ASSERT(glm::distance(site.to_world(site.to_geodetic(point)), point) < 1e-7);
    });
}

TEST(GeoSite, ACameraByLocationIsAimedFromItsOwnHorizon) {
    const std::string text = "site.origin = [0, 0, 0]\n[[camera]]\nlocation = [0, 1, 0]\nheading = 270\n";
    const Pose pose = parse_scene(text, "s.toml").cameras[0].pose;
    const double turn = 1 / 57.29577951308232;
    EXPECT_LT(glm::distance(pose.position, 6378137.0 * glm::dvec3(std::sin(turn), 0, std::cos(turn) - 1)), 1e-6);
    EXPECT_LT(glm::distance(pose.axis(2), {-std::cos(turn), 0, std::sin(turn)}), 1e-12);

    const std::vector<std::string> overrides{"camera.cam1.look_at=0,0,0", "camera.cam1.tilt=0"};
    EXPECT_LT(glm::distance(parse_scene(text, "s.toml", overrides).cameras[0].pose.axis(2), pose.axis(2)), 1e-12);
}

TEST(GeoSite, FaultsAreNamed) {
    const auto fault = [](const std::string& site, const std::string& keys) {
        return error_of([&] { parse_scene(site + "\n[[camera]]\ntilt = 0\n" + keys, "s.toml"); });
    };
    const std::string site = "site.origin = [47, 8, 0]";
    EXPECT_TRUE(has_text(fault("", "location = [47, 8, 0]"), "s.toml:4: camera \"cam1\": location needs a [site]"));
    EXPECT_TRUE(has_text(fault(site, "location = [122, 37, 0]"), "the order is latitude, longitude, height"));
    EXPECT_TRUE(has_text(fault(site, "location = [47, 8]"), "location must be a list of 3 numbers"));
    EXPECT_TRUE(has_text(fault(site, "location = [47, 8, 0]\nposition = [0, 0, 0]"), "are alternatives"));
    EXPECT_TRUE(has_text(fault("[site]", ""), "s.toml:1: site.origin is missing"));
    EXPECT_TRUE(has_text(fault("site.origin = [0, 400, 0]", ""), "needs a longitude"));
}

TEST(Degrees, AreReadAsMapsAndReceiversShowThem) {
    for (const char* text :
         {"-33.86", " -33,86\u00B0", "\u221233.86", "33.86\u00B0 S", "33\u00B051'36\"S", "s33.86",
          "33\u00B0 51\u2032 36\u2033 S", "S 33 51.6", "-33\u00A051\u00A036", "33 deg 51' 36.00\" S"}) {
        const Geodetic place = with_coordinates({1, 2, 3}, text, Coordinate::latitude);
        EXPECT_NEAR(place.latitude, -33.86, 1e-12) << text;
        EXPECT_EQ(place.longitude, 2) << text;
    }
    for (const char* text : {"-33.86, -70.67", "-33.86,-70.67", "-33,86; -70,67", "-33,86, -70,67", "-33.86\t-70.67",
                             "33\u00B051'36.0\"S 70\u00B040'12.0\"W", "S 33 51.6 W 70 40.2", "33.86 S, 70.67 W"}) {
        const Geodetic place = with_coordinates({1, 2, 3}, text, Coordinate::longitude);
        EXPECT_NEAR(place.latitude, -33.86, 1e-12) << text;
        EXPECT_NEAR(place.longitude, -70.67, 1e-12) << text;
        EXPECT_EQ(place.height, 3) << text;
    }
    for (const char* text : {"", "nan", "91", "8,5 E", "-33 S", "47-22-36", "47d61'", "north", "120.5, 30.2", "1.2.3",
                             "0323 023 001 1 001 1 0", "1:2:3:4:5", "1d2'3\"4:5:6"}) {
        EXPECT_TRUE(has_text(error_of([&] { with_coordinates({}, text, Coordinate::latitude); }), "is not a latitude"))
            << text;
    }
}

TEST(Degrees, AnyPlaceComesBackFromMinutesAndSeconds) {
    for_all([] {
        const glm::dvec2 wanted(any_between(-90, 90), any_between(-180, 180));
        const auto spelt = [](double degrees, const char* sides) {
            const long long thousandths = std::llround(std::abs(degrees) * 3.6e6);
            return fmt::format("{}\u00B0 {}' {:.3f}\" {}", thousandths / 3600000, thousandths / 60000 % 60,
                               static_cast<double>(thousandths % 60000) / 1000, sides[degrees < 0 ? 1 : 0]);
        };
        const Geodetic place =
            with_coordinates({}, spelt(wanted.x, "NS") + " " + spelt(wanted.y, "EW"), Coordinate::latitude);
        RC_ASSERT(glm::distance(glm::dvec2(place.latitude, place.longitude), wanted) < 1e-6);
    });
}

TEST(Geoid, TheSeaLiesAboveTheEllipsoidInPlacesAndBelowItInOthers) {
    EXPECT_NEAR(sea_level_m(0, 0), sea_at_zero, 0.01);
    EXPECT_NEAR(sea_level_m(4.75, 78.75), -107, 0.1);  // its lowest point
    EXPECT_NEAR(sea_level_m(0, -179.999), sea_level_m(0, 179.999), 0.01);
}

TEST(Tracks, TimesOfDayRoundToTheMillisecond) {
    EXPECT_EQ(iso_8601(1e9 + 0.25), "2001-09-09T01:46:40.250Z");
    EXPECT_EQ(iso_8601(86399.9996), "1970-01-02T00:00:00.000Z");
    EXPECT_EQ(iso_8601(-0.5), "1969-12-31T23:59:59.500Z");
}

class TracksFile : public testing::Test {
protected:
    /// Track 7 flies 100 m east in a second; track 8 is one point, much later.
    std::unique_ptr<TracksWriter> write(const char* name, const GeoSite& site = {}) {
        std::unique_ptr<TracksWriter> tracks = open_tracks(scratch / name, {site, true});
        tracks->set_utc_zero(1e9);
        tracks->add({1, 7, {0, 0, 50}, {100, 0, 0}, CameraSet(7), 2, 0.5F});
        tracks->add({2, 7, {100, 0, 50}, {100, 0, 0}, CameraSet(7), 2, 0.5F});
        tracks->add({60, 8, {0, -200, 0}});
        return tracks;
    }

    /// What GDAL's own readers make of it.
    std::string as_read(const char* name) {
        const Outcome outcome = Process({"ogrinfo", "-ro", "-al", scratch / name}).finish();
        EXPECT_TRUE(outcome.status == 0 && outcome.err.empty()) << outcome;
        return outcome.out;
    }

    static void expect_line(const std::string& read, double height) {
        std::string points = read.substr(read.find("LINESTRING Z (") + 14);
        std::ranges::replace(points, ',', ' ');
        glm::dvec3 from, to;
        std::istringstream(points) >> from.x >> from.y >> from.z >> to.x >> to.y >> to.z;
        EXPECT_NEAR(to.x - from.x, 100 * degrees_east, 1e-8);
        EXPECT_EQ(to.y, 0);
        EXPECT_NEAR(from.z, height, 0.01);
        EXPECT_TRUE(has_text(read, "Feature Count: 2"));
        EXPECT_TRUE(has_text(read, "speed (Real) = 100"));
        EXPECT_TRUE(has_text(read, "(DateTime) = 2001/09/09 01:46:42"));
    }

    Scratch scratch;
};

TEST_F(TracksFile, CsvGainsGeodeticColumnsAndTheTimeOfDay) {
    write("t.csv")->commit();
    EXPECT_TRUE(scratch.get("t.csv").starts_with(
        "time,id,x,y,z,vx,vy,vz,cameras,score,error,latitude,longitude,height,utc\n"
        "1.000000,7,0.0000,0.0000,50.0000,100.0000,0.0000,0.0000,3,2,0.5,0.000000000,0.000000000,50.0000,"
        "2001-09-09T01:46:41.000Z\n"));
    EXPECT_TRUE(has_text(scratch.get("t.csv"), ",-0.001808739,0.000000000,0.0032,"));
}

TEST_F(TracksFile, GeoJsonHasHeightsAboveTheEllipsoid) {
    write("t.geojson")->commit();
    expect_line(as_read("t.geojson"), 50);
}

TEST_F(TracksFile, KmlHasHeightsAboveTheSea) {
    write("T.KML")->commit();
    expect_line(as_read("T.KML"), 50 - sea_at_zero);
    EXPECT_TRUE(has_text(as_read("T.KML"), "altitudeMode (String) = absolute"));
}

TEST_F(TracksFile, AboveTheSeaCsvFollowsTheSiteAndMapsTheirStandards) {
    for (const char* name : {"t.csv", "t.kml", "t.geojson"}) write(name, {.heights = Heights::sea})->commit();
    EXPECT_TRUE(has_text(scratch.get("t.csv"), ",0.000000000,0.000000000,50.0000,"));
    expect_line(as_read("t.kml"), 50);
    expect_line(as_read("t.geojson"), 50 + sea_at_zero);
}

TEST_F(TracksFile, AMapNeedsASite) {
    EXPECT_TRUE(has_text(error_of([&] { open_tracks(scratch / "t.kml"); }), "t.kml: a map needs"));
}

}  // namespace
}  // namespace vs::test
