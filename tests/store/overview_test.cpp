// What is made of many tracks or of one track's crops for a review.
#include <numeric>
#include <random>

#include <gmock/gmock.h>

#include "store/density.hpp"
#include "store/film.hpp"
#include "store/record_query.hpp"
#include "tests/store/flights.hpp"
#include "tests/support/property.hpp"

namespace vs::test {
namespace {

using testing::ElementsAre;

float at(const Density& density, glm::dvec3 place) {
    return density.values.at(density.index_of(density.grid.to_grid(place)));
}

TEST(Density, CountsThePathsThroughAVoxelAndNotTheTimeSpentThere) {
    const std::vector<glm::dvec3> line{{0, 0, 0}, {20, 0, 0}};
    std::vector<glm::dvec3> lingering(500, {10, 10, 0});
    lingering.insert(lingering.begin(), {0, 10, 0});
    lingering.emplace_back(20, 10, 0);
    const std::vector<TrackPath> paths{{1, line}, {2, line}, {3, line}, {4, lingering}};
    const Density density = density_of(paths, 25);
    EXPECT_DOUBLE_EQ(density.grid.voxel, 1);
    EXPECT_NEAR(at(density, {10, 0, 0}), 3, 1e-5);
    EXPECT_NEAR(at(density, {10, 10, 0}), 1, 1e-5);
    EXPECT_EQ(at(density, {10, 5, 0}), 0);
    EXPECT_NEAR(density.most, 3, 1e-5);
    EXPECT_EQ(density_of({}, 25).most, 0);
}

TEST(Density, LosesNoneOfTheWayThatWasFlown) {
    for_all([] {
        std::vector<TrackPath> paths(any_int(1, 4));
        double length_m = 0;
        for (TrackPath& path : paths) {
            path.points = {any_in_cube(100), any_in_cube(100), any_in_cube(100)};
            length_m += glm::distance(path.points[0], path.points[1]) + glm::distance(path.points[1], path.points[2]);
        }
        const Density density = density_of(paths, 16);
        const double sum = std::accumulate(density.values.begin(), density.values.end(), 0.0);
        RC_ASSERT(std::abs(sum * density.grid.voxel / 4 - length_m) <= 1e-4 * length_m);
    });
}

TEST(ThinnedPath, KeepsItsEnds) {
    std::vector<glm::dvec3> points(11);
    for (std::size_t index = 0; index < points.size(); ++index) points[index].x = static_cast<double>(index);
    EXPECT_TRUE(thinned(points, 3) == (std::vector<glm::dvec3>{{0, 0, 0}, {5, 0, 0}, {10, 0, 0}}));
    EXPECT_TRUE(thinned(points, 11) == points);
}

TEST(Film, HasAFrameForEachMomentAndAGapWhereACameraSawNothing) {
    const Film film({{1, 0.0, 0}, {1, 0.0, 2}, {1, 0.1, 2}, {1, 0.1, 1000}, {1, 0.6, 0}});
    ASSERT_EQ(film.frames(), 3U);
    EXPECT_THAT(film.cameras(), ElementsAre(0, 2));
    EXPECT_EQ(film.time_s(2), 0.6);
    EXPECT_EQ(film.at(1, 0), nullptr);
    ASSERT_NE(film.at(1, 2), nullptr);
    EXPECT_EQ(film.at(1, 2)->time_s, 0.1);
}

TEST_F(WithStore, TracksInMemoryAreListedAsTheStoreListsThem) {
    const std::vector<Zone> zones{{"ball", {0, 0, 0}, 25}, {"box", {}, 0, {{0, 0}, {40, 0}, {40, 40}}, -10, 30}};
    std::mt19937 random(1);
    const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    Batch batch = setup_with(zones);
    std::vector<TrackRecord> records;
    for (int id = 1; id <= 30; ++id) {
        std::vector<TrackPoint> points(5);
        double time_s = between(0, 10);
        for (TrackPoint& point : points) {
            point = {time_s += between(0.1, 1),
                     id,
                     glm::dvec3{between(-50, 50), between(-50, 50), between(-50, 50)},
                     {between(0, 20), 0, 0},
                     CameraSet(id % 2 == 0 ? 3U : 7U),
                     1,
                     static_cast<float>(between(0, 1)),
                     static_cast<float>(between(0, 2))};
            batch.points.push_back({point});
        }
        records.emplace_back(id, points);
    }
    writer->write(batch);
    std::size_t listed = 0;
    for_all([&] {
        const auto range = [](double least, double most) {
            const double low = any_between(least, most);
            return any_int(0, 2) == 0 ? TrackQuery::Range{low, any_between(low, most)} : TrackQuery::Range{};
        };
        TrackQuery query{range(0, 14), range(-50, 50), range(0, 20), range(0, 2)};
        if (const int zone = any_int(0, 3); zone < 2) query.zone = zones[zone].name;
        query.within_m = any_int(0, 1) * any_between(0, 20);
        if (any_int(0, 9) == 0) query.verdict = static_cast<Judgement>(any_int(0, 2));
        query.order = static_cast<TrackQuery::Order>(any_int(0, static_cast<int>(TrackQuery::Order::verdict)));
        query.is_descending = any_int(0, 1) == 1;
        const std::vector<int> ids = store.find(query);
        listed += ids.size();
        RC_ASSERT(find_records(records, zones, query) == ids);
    });
    EXPECT_GT(listed, 1000U);
}

}  // namespace
}  // namespace vs::test
