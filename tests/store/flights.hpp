// Made-up tracks in a store.
#pragma once

#include <algorithm>

#include "scene/scene.hpp"
#include "store/store_writer.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {

/// At 10 m/s along x, 10 points a second, so that x is the frame's number less 20.
struct Flight {
    int id = 0, first = 0, last = 0;
    double y = 0;
};

/// With a spot and a crop for each point.
inline Batch batch_of(std::initializer_list<Flight> flights) {
    Batch batch;
    for (const auto& [id, first, last, y] : flights) {
        for (int frame = first; frame <= last; ++frame) {
            batch.points.push_back({{0.1 * frame, id, {frame - 20, y, 30}, {10, 0, 0}, CameraSet(3), 1, 0.05F}});
            batch.sightings.push_back({id, 0.1 * frame, {.pixel = {frame, 7}}});
            batch.crops.push_back({id, 0.1 * frame});
        }
    }
    std::ranges::stable_sort(batch.points, {}, [](const StoredPoint& stored) { return stored.point.time_s; });
    return batch;
}

inline Batch setup_with(std::vector<Zone> zones) {
    auto scene = std::make_shared<Scene>();
    scene->zones = std::move(zones);
    return {.setups = {{0, "scene", scene, true}}};
}

class WithStore : public testing::Test {
protected:
    /// A whole analysis of 10 s of footage.
    void analyse(std::initializer_list<Flight> flights) {
        writer->begin({.footage = {"a"}, .expected_end_s = 10, .period_s = 0.1});
        Batch batch = batch_of(flights);
        batch.add({0, 10, 2, 0, true});
        writer->write(batch);
        writer->finish(10);
    }

    Scratch folder;
    Path file = folder / "night ?#%41.db";
    std::unique_ptr<StoreWriter> writer = StoreWriter::open(file);
    TrackStore store{file};
};

}  // namespace vs::test
