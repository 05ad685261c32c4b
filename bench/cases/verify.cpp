#include "bench/cases/verify.hpp"

#include <algorithm>
#include <random>

#include "bench/baseline/plain_texture.hpp"
#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "core/stages/consensus.hpp"

namespace vs::bench {
namespace {

constexpr std::size_t sample_voxels = 100'000;
constexpr int sample_rows = 64;

/// One camera's motion, from a loop over its pixels.
class TrueMotion {
public:
    TrueMotion(const Footage& footage, std::size_t camera) {
        map_.size = footage.cameras[camera].lens.size;
        map_.tile_count = (map_.size + tile_side - 1) / tile_side;
        map_.tile_pitch = map_.tile_count.x + 1;
        sums_.resize(static_cast<std::size_t>(map_.tile_pitch) * static_cast<std::size_t>(map_.tile_count.y + 1));
        map_.sums = sums_.data();

        const std::uint8_t* before = footage.pictures[0][camera].data();
        const std::uint8_t* now = footage.pictures[1][camera].data();
        for (int y = 0; y < map_.size.y; ++y) {
            for (int x = 0; x < map_.size.x; ++x) {
                const int change = std::abs(*now++ - *before++);
                if (change <= change_threshold) continue;
                sum(x / tile_side + 1, y / tile_side + 1) += static_cast<std::uint32_t>(change);
                ++changed_;
            }
        }
        for (int y = 1; y <= map_.tile_count.y; ++y) {
            for (int x = 1; x <= map_.tile_count.x; ++x) sum(x, y) += sum(x - 1, y) + sum(x, y - 1) - sum(x - 1, y - 1);
        }
    }
    [[nodiscard]] const MotionMap& map() const { return map_; }
    [[nodiscard]] std::uint32_t changed() const { return changed_; }

private:
    std::uint32_t& sum(int x, int y) { return row_of(sums_.data(), map_.tile_pitch, y)[x]; }

    std::vector<std::uint32_t> sums_;
    MotionMap map_;
    std::uint32_t changed_ = 0;
};

PlainTile true_background(const Footage& footage, std::size_t camera, glm::ivec2 tile,
                          const std::array<MotionRule, 2>& rules) {
    const glm::ivec2 size = footage.cameras[camera].lens.size;
    PlainTile plain;
    for (std::size_t moment = 0; moment < rules.size(); ++moment) {
        const std::uint8_t* picture = footage.pictures[moment][camera].data();
        plain.show([&](int x, int y) { return row_of(picture, size.x, y)[x]; }, size, tile, rules[moment]);
    }
    return plain;
}

std::vector<glm::ivec3> voxels_to_check(const Dense& found, const Footage& footage) {
    std::vector<glm::ivec3> voxels;
    std::minstd_rand random(1);
    const auto below = [&](int limit) { return std::uniform_int_distribution(0, limit - 1)(random); };
    while (voxels.size() < std::min(sample_voxels, found.values.size())) {
        const glm::ivec3 voxel{below(found.size.x), below(found.size.y), below(found.size.z)};
        voxels.push_back(voxel);
    }
    for (const glm::dvec3& target : footage.targets) {
        const glm::ivec3 corner = glm::ivec3(footage.grid.to_grid(target)) - 2;
        for_each_voxel(glm::ivec3(5), [&](glm::ivec3 offset) {
            if (within(found.size, corner + offset)) voxels.push_back(corner + offset);
        });
    }
    const auto dark = static_cast<std::size_t>(std::count(found.values.begin(), found.values.end(), 0.0F));
    const std::size_t stride = (found.values.size() - dark) / sample_voxels + 1;
    std::size_t lit = 0;
    for_each_voxel(found.size, [&](glm::ivec3 voxel) {
        if (found.at(voxel) != 0 && lit++ % stride == 0) voxels.push_back(voxel);
    });
    return voxels;
}

}  // namespace

void verify_motion(Backend& backend, Processor& processor, const Footage& footage) {
    const auto changed = processor.changed_pixels();
    for (std::size_t camera = 0; camera < footage.cameras.size(); ++camera) {
        const TrueMotion truth(footage, camera);
        if (changed[camera] != truth.changed()) {
            throw Error("camera {} has {} changed pixels, not {}", camera, changed[camera], truth.changed());
        }
        const MotionMap& map = processor.views()[camera].motion;
        const std::vector<std::uint32_t> sums = download(backend, map.sums, map.tile_pitch * (map.tile_count.y + 1));
        const int width = truth.map().tile_pitch;
        for (int y = 0; y <= map.tile_count.y; ++y) {
            const std::uint32_t* row = row_of(sums.data(), map.tile_pitch, y);
            if (!std::equal(row, row + width, row_of(truth.map().sums, width, y))) {
                throw Error("camera {} has wrong sums of motion in row {} of its tiles", camera, y);
            }
        }
    }
}

void verify_background(Backend& backend, const Processor& processor, const Footage& footage) {
    const MotionSettings& settings = processor.settings().motion;
    const std::array rules{make_motion_rule(settings, {}, 0), make_motion_rule(settings, {}, 1)};
    for (std::size_t camera = 0; camera < footage.cameras.size(); ++camera) {
        MotionMap map = processor.views()[camera].motion;
        std::vector<std::uint8_t> pixels = download(backend, map.pixels, map.pixel_pitch() * map.size.y);
        std::vector<std::uint16_t> tiles = download(backend, map.tiles, map.tile_pitch * map.tile_count.y);
        map.pixels = pixels.data();
        map.tiles = tiles.data();
        // Odd, for every row of a band.
        for (int row = 0; row < map.tile_count.y; row += divide_up(map.size.y, sample_rows) | 1) {
            for (int column = 0; column < map.tile_count.x; ++column) {
                const PlainTile plain = true_background(footage, camera, {column, row}, rules);
                for (int at = 0; at < tile_pixels; ++at) {
                    const int x = column * tile_side + at % tile_side;
                    const int y = row * tile_side + at / tile_side;
                    if (x < map.size.x && y < map.size.y && map.pixel(x, y) != plain.motion[at])
                        throw Error("camera {} has wrong motion at pixel ({}, {})", camera, x, y);
                }
            }
        }
    }
}

void verify_consensus(const Dense& found, const Footage& footage) {
    const std::vector<glm::ivec3> voxels = voxels_to_check(found, footage);
    std::vector<Tally> tallies(voxels.size());
    for (std::size_t camera = 0; camera < footage.cameras.size(); ++camera) {
        const TrueMotion truth(footage, camera);
        View view = footage.view(camera);
        view.motion = truth.map();
        for (std::size_t index = 0; index < voxels.size(); ++index) {
            tallies[index].ask(view, view.to_camera(glm::vec3(voxels[index]) + 0.5F));
        }
    }
    std::vector<float> sampled;
    std::vector<float> expected;
    for (std::size_t index = 0; index < voxels.size(); ++index) {
        sampled.push_back(found.at(voxels[index]));
        expected.push_back(tallies[index].value(footage.settings().projection.min_cameras));
    }
    // Rounding moves the edge of a few footprints into the next tile.
    verify_close(sampled, expected, 1e-3);
}

void verify_close(std::span<const float> found, std::span<const float> expected, double most_relative_l1) {
    const double error = relative_l1(found, expected);
    if (!(error <= most_relative_l1)) {
        throw Error("the volume is off by {:.2g} (relative L1), and may be by {:.2g}", error, most_relative_l1);
    }
}

void verify_tracks(const Footage& footage, std::span<const glm::dvec3> targets, std::span<const TrackState> tracks,
                   double gate_m) {
    std::vector<bool> is_true(tracks.size());
    const auto is_tracked = [&](glm::dvec3 target) {
        const auto track = std::ranges::find_if(tracks, [&](const TrackState& one) {
            return one.is_confirmed && glm::distance(one.point.position, target) < gate_m;
        });
        if (track != tracks.end()) is_true[static_cast<std::size_t>(track - tracks.begin())] = true;
        return track != tracks.end();
    };
    verify_targets(footage, targets, "tracked", is_tracked);
    for (const glm::dvec3& target : targets) {
        if (!footage.is_seen(target)) is_tracked(target);
    }
    const auto right = std::ranges::count(is_true, true);
    if (10 * right < 9 * std::ssize(tracks)) throw Error("only {} of {} tracks are of a target", right, tracks.size());
}

}  // namespace vs::bench
