// The tracker from observations to tracks, against flights that are known in closed form.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cpu/parallel.hpp"
#include "tests/track/outdoors.hpp"

namespace vs::test {
namespace {

using Points = std::vector<TrackPoint>;

/// About 10 m/s, in a loop of its own.
Flight bird(int number = 0) {
    const double phase = 2.1 * number;
    return {[=](double time_s) {
        return glm::dvec3(18 * std::sin(0.5 * time_s + phase), 15 * std::cos(0.6 * time_s + 1.7 * phase),
                          38 + 5 * std::sin(0.7 * time_s - phase));
    }};
}

Flight straight(glm::dvec3 start, glm::dvec3 velocity) {
    return {[=](double time_s) { return start + velocity * time_s; }};
}

/// The cameras from `first` on do not see it between those times.
Flight hidden(Flight flight, std::size_t first, double from_s, double to_s) {
    flight.is_seen = [=](std::size_t camera, double time_s) {
        return camera < first || time_s < from_s || time_s >= to_s;
    };
    return flight;
}

double worst_miss_m(const Points& points, const Flight& flight) {
    double worst = 0;
    for (const TrackPoint& point : points)
        worst = std::max(worst, glm::distance(point.position, flight.at(point.time_s)));
    return worst;
}

Points only_track(const std::map<std::uint64_t, Points>& tracks) {
    EXPECT_EQ(tracks.size(), 1U);
    return tracks.empty() ? Points(1) : tracks.begin()->second;
}

Points between(Points points, double from_s, double to_s) {
    std::erase_if(points,
                  [&](const TrackPoint& point) { return point.time_s < from_s - 1e-3 || point.time_s > to_s - 1e-3; });
    return points;
}

TEST(Tracker, GivesEveryFrameOfAFlightInSnowAndNoFlake) {
    Outdoors site(4, {.flakes = 200}, 1);
    site.flights = {bird()};
    site.run(4);
    const Points points = only_track(site.final_tracks());
    EXPECT_GE(points.size(), 118U);
    EXPECT_LT(worst_miss_m(points, bird()), 0.15);
}

TEST(Tracker, TwoCamerasAmongInsectsFindAFlightLateButGiveItFromItsStart) {
    Outdoors site(2, {.insects = 80}, 2);
    site.flights = {bird()};
    site.run(8);
    EXPECT_GT(only_track(site.live_tracks()).front().time_s, 0.5);
    EXPECT_GE(only_track(site.final_tracks()).size(), 235U);
}

TEST(Tracker, UnderACleanSkyItWaitsOnlyForItsPatience) {
    for (const int patience : {12, 40}) {
        Outdoors site(4, {}, 3);
        site.settings.targets.patience = patience;
        site.flights = {bird()};
        site.run(2);
        const double hits = only_track(site.live_tracks()).front().time_s / Outdoors::frame_s + 1;
        EXPECT_GE(hits, 0.5 * patience - 0.01);
        EXPECT_LE(hits, patience);
    }
}

TEST(Tracker, TheFirstVelocityIsAsGoodAsTheOthers) {
    Outdoors site(3, {}, 4);
    site.flights = {bird()};
    site.run(3);
    const TrackPoint first = only_track(site.final_tracks()).front();
    EXPECT_EQ(first.time_s, 0);
    EXPECT_LT(glm::distance(first.velocity, (bird().at(1e-4) - bird().at(0)) / 1e-4), 0.7);
}

TEST(Tracker, TheStatedErrorIsHonestLiveAndFromFiles) {
    Outdoors site(3, {}, 5);
    site.flights = {bird()};
    site.run(30);
    for (const Points& points : {only_track(site.live_tracks()), only_track(site.final_tracks())}) {
        double actual2 = 0;
        double stated2 = 0;
        for (const TrackPoint& point : points) {
            actual2 += square(glm::distance(point.position, bird().at(point.time_s)));
            stated2 += square(point.error_m);
        }
        EXPECT_NEAR(std::sqrt(actual2 / stated2), 1, 0.5);
    }
}

TEST(Tracker, ATrackOutlivesBeingHiddenAndHasNoRowsMeanwhile) {
    Outdoors site(3, {.insects = 10}, 6);
    site.flights = {hidden(bird(), 0, 2, 4)};
    site.run(7);
    const Points points = only_track(site.final_tracks());
    EXPECT_TRUE(between(points, 2, 4).empty());
    EXPECT_EQ(points.size(), 150U);
    EXPECT_EQ(site.live_tracks().size(), 1U);
}

TEST(Tracker, TheRemnantThatACodecLeavesOfAHiddenTargetDoesNotHoldItsTrack) {
    for (unsigned number = 0; number < 12; ++number) {
        Outdoors site(3, {}, number);
        Flight flight = bird(static_cast<int>(number));
        flight.is_seen = [](std::size_t camera, double time_s) {
            return camera == 0 || (camera == 1 && (time_s < 2 || time_s > 3));
        };
        flight.leaves_remnant = true;
        site.flights = {flight};
        site.run(5);
        EXPECT_LT(worst_miss_m(only_track(site.final_tracks()), flight), 0.5) << number;
    }
}

TEST(Tracker, OneCameraCarriesATrackWithAnErrorThatGrows) {
    Outdoors site(4, {}, 7);
    site.flights = {hidden(bird(), 1, 2, 3.5)};
    site.run(6);
    const Points alone = between(only_track(site.live_tracks()), 2, 3.5);
    ASSERT_EQ(alone.size(), 45U);
    EXPECT_THAT(alone, testing::Each(testing::Field(&TrackPoint::cameras, CameraSet(1))));
    EXPECT_TRUE(std::ranges::is_sorted(alone, {}, &TrackPoint::error_m));
    EXPECT_GT(alone.back().error_m, 10 * alone.front().error_m);
    EXPECT_LT(glm::distance(alone.back().position, bird().at(alone.back().time_s)), 3 * alone.back().error_m);
    const Points bridged = only_track(site.final_tracks());
    EXPECT_EQ(bridged.size(), 180U);
    EXPECT_LT(worst_miss_m(bridged, bird()), 0.5);
}

TEST(Tracker, ATrackEndsWithItsTargetThoughThirtyTwoCamerasHaveSpecks) {
    Outdoors site(32, {.specks = 300}, 8);
    site.flights = {hidden(bird(), 0, 1, INFINITY)};
    site.run(2.5);
    EXPECT_LT(only_track(site.live_tracks()).back().time_s, 1);
}

TEST(Tracker, TwoOfManyCamerasAreEnoughUnlessTheSceneWantsMore) {
    for (const int min_cameras : {static_cast<int>(automatic), 3}) {
        Outdoors site(8, {}, 9);
        site.settings.projection.min_cameras = min_cameras;
        site.flights = {hidden(bird(), 2, 0, INFINITY)};
        site.run(4);
        EXPECT_EQ(site.final_tracks().size(), min_cameras == 3 ? 0U : 1U);
        EXPECT_EQ(site.tracker().dropped().too_few_cameras, min_cameras == 3 ? 1U : 0U);
    }
}

TEST(Tracker, FollowsWhatIsFastOrWideOrFarUnlessALimitDropsAndCountsIt) {
    Flight wide = bird(1);
    wide.width_m = 4;
    const Flight fast = straight({-60, -20, 40}, {110, 30, 5});
    const Flight far = straight({-150, -150, 105}, {-8, 6, 1});
    const auto fly = [&](const std::function<void(Settings&)>& limit) {
        Outdoors site(4, {}, 10);
        site.settings.grid = {{0, 0, 40}, {200, 200, 80}, 1};
        limit(site.settings);
        site.flights = {wide, fast, far};
        // So that the far one is in two pictures.
        for (Camera& camera : site.cameras) camera.lens = make_lens({.fov_deg = 110}, camera.lens.size);
        site.survey();
        site.run(3);
        return std::pair(site.final_tracks().size(), site.tracker().dropped());
    };
    EXPECT_EQ(fly([](Settings&) {}), std::pair(std::size_t{3}, Dropped{}));
    EXPECT_EQ(fly([](Settings& all) { all.targets.max_size = 2; }), std::pair(std::size_t{2}, Dropped{.too_large = 1}));
    EXPECT_EQ(fly([](Settings& all) { all.targets.max_speed = 50; }),
              std::pair(std::size_t{2}, Dropped{.too_fast = 1}));
    EXPECT_EQ(fly([](Settings& all) { all.targets.keeps_to_volume = true; }),
              std::pair(std::size_t{2}, Dropped{.outside = 1}));
}

TEST(Tracker, DoesNotLetATargetPastTheLimitWhileItsSpeedIsUnsure) {
    for (const double speed : {0.8, 2.0}) {
        Outdoors site(4, {}, 10);
        site.settings.targets.max_speed = 1;
        site.flights = {straight({0, 0, 36}, {speed, 0, 0})};
        site.run(4);
        EXPECT_EQ(site.final_tracks().size(), speed < 1 ? 1U : 0U) << speed;
        EXPECT_EQ(site.tracker().dropped().too_fast, speed < 1 ? 0U : 1U) << speed;
    }
}

TEST(Tracker, TwoCamerasAmongInsectsFindABirdThatShowsForHalfOfEachBeat) {
    Outdoors site(2, {.insects = 40}, 14);
    site.flights = {{[](double time_s) { return glm::dvec3(12 * std::sin(time_s), 3 * time_s, 36 + square(time_s)); },
                     [](std::size_t camera, double time_s) {
                         return camera == 0 || std::lround(time_s / Outdoors::frame_s) % 14 < 8;
                     }}};
    site.run(4);
    const auto tracks = site.final_tracks();
    ASSERT_EQ(tracks.size(), 1U);
    EXPECT_LT(tracks.begin()->second.front().time_s, 0.5);
}

TEST(Tracker, FindsWhatFliesStraightAtOneOfTwoCameras) {
    Outdoors site(2, {}, 11);
    const glm::dvec3 start(0, 0, 36);
    site.flights = {straight(start, 8.0 * glm::normalize(site.cameras[0].pose.position - start))};
    site.run(3);
    EXPECT_EQ(only_track(site.final_tracks()).size(), 90U);
}

TEST(Tracker, ASteadyMissOfFourPixelsIsTrackedAndGoesIntoTheError) {
    Outdoors site(2, {}, 12);
    site.cameras[1].lens.centre.y += 4;
    site.flights = {bird()};
    site.run(5);
    const Points points = only_track(site.final_tracks());
    ASSERT_EQ(points.size(), 150U);
    EXPECT_NEAR(glm::distance(points[100].position, bird().at(points[100].time_s)) / points[100].error_m, 1, 0.6);
}

TEST(Tracker, AFlightThatShowsForOnlyTwoFramesInFiveIsFound) {
    Outdoors site(3, {.insects = 10}, 13);
    site.flights = {bird()};
    site.flights[0].is_seen = [](std::size_t, double time_s) {
        return std::lround(time_s / Outdoors::frame_s) % 5 < 2;
    };
    site.run(5);
    EXPECT_EQ(only_track(site.final_tracks()).size(), 60U);
}

TEST(Tracker, ABallKeepsItsTrackWhenItIsHitBack) {
    Outdoors site(3, {}, 14);
    site.flights = {{[](double time_s) {
        return glm::dvec3(30 - 25 * std::abs(time_s - 1.51), 3 * time_s, 40 - 2 * square(time_s));
    }}};
    site.run(3);
    EXPECT_GE(only_track(site.final_tracks()).size(), 88U);
}

TEST(Tracker, HasNoCapNearAThousandTracks) {
    constexpr int side = 12;
    Outdoors site(4, {}, 15);
    for (Camera& camera : site.cameras) camera.lens = make_lens({.fov_deg = 66}, 4 * camera.lens.size);
    site.survey();
    std::mt19937 random(15);
    std::uniform_real_distribution any(-1.0, 1.0);
    for (int index = 0; index < side * side * side; ++index)
        site.flights.push_back(straight(glm::dvec3{25 * any(random), 25 * any(random), 36 + 12 * any(random)},
                                        glm::dvec3{any(random), any(random), any(random)} * 3.0));
    site.run(1);
    EXPECT_NEAR(static_cast<double>(site.final_tracks().size()), side * side * side, 20);
}

TEST(Tracker, ANewTrailGetsItsTurnWhenThereAreTooManyToTryThemAll) {
    Outdoors site(16, {.darts = 700}, 17);
    for (Camera& camera : site.cameras) camera.lens = make_lens({.fov_deg = 66}, 4 * camera.lens.size);
    site.survey();
    site.flights = {hidden(bird(), 0, 0, 0.5)};
    site.run(1.2);
    EXPECT_GE(only_track(site.final_tracks()).size(), 19U);
}

void backwards(int count, int /*grain*/, const std::function<void(int, int)>& work) {
    for (int index = count; index > 0; --index) work(index - 1, index);
}

auto places_in(const Outdoors& site) {
    std::vector<std::tuple<std::uint64_t, double, double>> all;
    for (const auto& tracks : {site.live_tracks(), site.final_tracks()}) {
        for (const auto& [serial, points] : tracks) {
            EXPECT_TRUE(std::ranges::is_sorted(points, {}, &TrackPoint::time_s));
            for (const TrackPoint& point : points) all.emplace_back(serial, point.time_s, point.position.x);
        }
    }
    return all;
}

TEST(Tracker, SharingTheWorkOutChangesNoTrack) {
    const auto places = [](ShareOut share_out) {
        Outdoors site(4, {.flakes = 100, .insects = 20}, 18, share_out);
        for (int number = 0; number < 150; ++number)
            site.flights.push_back(hidden(hidden(bird(number), 0, 0, 0.01 * number), 1, 3, 3 + 0.005 * number));
        // Until the first rows are final.
        site.run(8.2);
        return places_in(site);
    };
    const auto expected = places(nullptr);
    EXPECT_GT(expected.size(), 50'000U);
    EXPECT_TRUE(places(backwards) == expected);
}

// In such crowds, one camera's trails are shared out too, and so are the jobs that run side by side.
TEST(Tracker, SharingOneCamerasWorkOutChangesNoTrack) {
    const auto places = [](ShareOut share_out) {
        Outdoors site(4, {}, 20, share_out);
        for (Camera& camera : site.cameras) camera.lens = make_lens({.fov_deg = 50}, {7680, 4320});
        site.survey();
        site.settings.projection.false_alarms = 100;
        for (int number = 0; number < 1400; ++number) {
            const glm::dvec3 place(number % 14, number / 14 % 10, number / 140);
            const glm::dvec3 start = place * glm::dvec3(3.1, 4.3, 2.3) + glm::dvec3(-20, -20, 25);
            const glm::dvec3 velocity(std::sin(number), std::cos(number), std::sin(3.0 * number));
            site.flights.push_back({[=](double time_s) { return start + (1 + 2 * time_s) * velocity; }});
            site.flights.back().leaves_remnant = true;
            if (number % 9 == 0) site.flights.back() = hidden(site.flights.back(), number % 4, 0.6, 0.8);
        }
        site.run(1);
        EXPECT_GT(site.tracker().tracks().size(), 1000U);
        return places_in(site);
    };
    const auto expected = places(nullptr);
    EXPECT_TRUE(places(backwards) == expected);
    EXPECT_TRUE(places(cpu::run_ranges) == expected);
}

TEST(Tracker, TargetsThatAllCamerasOfALargeRigSeeAtOnceGetOneTrackEach) {
    Outdoors site(max_cameras, {.specks = 3}, 19);
    for (int number = 0; number < 10; ++number) site.flights.push_back(bird(number));
    site.run(1);
    const auto tracks = site.final_tracks();
    EXPECT_EQ(tracks.size(), site.flights.size());
    for (const auto& [serial, points] : tracks) {
        EXPECT_EQ(points.size(), 30U);
        EXPECT_GT(points.back().cameras.count(), max_cameras / 2);
    }
}

TEST(Tracker, SaysWhenItsPicturesAreTooFullToFollowAnything) {
    for (const double flakes : {400, 3000}) {
        Outdoors site(2, {.flakes = flakes}, 16);
        site.run(0.3);
        EXPECT_EQ(site.tracker().is_cluttered(0), flakes > 400);
    }
}

}  // namespace
}  // namespace vs::test
