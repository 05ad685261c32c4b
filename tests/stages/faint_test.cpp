#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/settings.hpp"
#include "core/stages/faint_rays.hpp"
#include "cpu/backend.hpp"
#include "tests/support/counting/allocations.hpp"
#include "tests/support/scenes/watcher.hpp"

namespace vs::test {
namespace {

constexpr glm::ivec2 picture(112, 84);
constexpr double frame_s = 1.0 / 30;
constexpr double noise_levels = 3;
/// About 2.5 sigma in one camera after the best filter, and so about 7 in eight.
constexpr double faint_levels = 1.6 * noise_levels;
constexpr int frames_to_learn = 30;
/// Voxels of two pixels, in which every cell is searched.
constexpr Grid fine_grid{.size = {23, 20, 17}, .voxel = 0.42};
/// Voxels of 13 pixels, which are searched along rays.
constexpr Grid coarse_grid{.size = {4, 4, 3}, .voxel = 2.4};

/// Keeps what the Processor last passed for the faint search.
class Spy final : public Budgeted, FaintKernels {
public:
    explicit Spy(Backend& inner) : Budgeted(inner) { replace(&Kernels::faint, *this); }

    std::vector<FaintView> views;
    Loudness loudness;
    std::vector<Peak> on_rays;

private:
    void match_evidence(std::span<const FaintView> given, std::span<Loudness> found) override {
        inner().faint().match_evidence(given, found);
        loudness = found[0];
    }
    void project(std::span<const FaintView> given, const FaintSearch& search, const Volume& volume) override {
        views.assign(given.begin(), given.end());
        inner().faint().project(given, search, volume);
    }
    void follow_rays(std::span<const FaintView> given, const FaintSearch& search, glm::ivec3 grid_size,
                     std::span<Peak> found) override {
        views.assign(given.begin(), given.end());
        inner().faint().follow_rays(given, search, grid_size, found);
        on_rays.assign(found.begin(), found.end());
    }
    void light(std::span<const Peak> places, const Volume& volume) override { inner().faint().light(places, volume); }
    void probe(std::span<const FaintView> given, std::span<const Probe> probes, std::span<Posterior> found) override {
        inner().faint().probe(given, probes, found);
    }
};

struct Spot {
    glm::dvec3 position{0};
    double levels = 0;
    CameraSet cameras = ~CameraSet();
};

/// Close to one camera, so that no other sees it.
struct Flake {
    std::size_t camera = 0;
    glm::dvec2 pixel{0}, step{0};
};

/// Eight cameras whose noise has been learnt.
class NoisySky {
public:
    explicit NoisySky(Backend& backend, std::vector<Camera> rig = ring_of_cameras(8, 18, picture),
                      const Grid& grid = fine_grid)
        : settings{.grid = grid, .projection = {ProjectionMode::faint}},
          cameras(std::move(rig)),
          spy(backend),
          processor(make_processor(spy, cameras, settings)) {
        for (int frame = 0; frame < frames_to_learn; ++frame) {
            processor.load(film({}));
            processor.find_motion(Pass::commit);
        }
    }
    std::vector<FramePtr> film(const Spot& spot) {
        std::vector<FramePtr> frames;
        for (const Camera& camera : cameras) {
            const glm::dvec2 pixel = camera.project(spot.position).value();
            const double levels = spot.cameras[frames.size()] ? spot.levels : 0;
            Image image = noisy_image(picture, noise_levels, random_,
                                      [&](int x, int y) { return 120 + levels * spot_at(x, y, pixel); });
            for (Flake& flake : flakes) {
                if (flake.camera != frames.size()) continue;
                flake.pixel = glm::mod(flake.pixel + flake.step, glm::dvec2(picture));
                for_each_pixel(glm::ivec2(7), [&](int u, int v) {
                    const glm::ivec2 at = glm::ivec2(flake.pixel) + glm::ivec2(u, v) - 3;
                    if (at != glm::clamp(at, glm::ivec2(0), picture - 1)) return;
                    image.at(at.x, at.y) += static_cast<int>(25 * spot_at(at.x, at.y, flake.pixel));
                });
            }
            frames.push_back(frame_of(image));
        }
        return frames;
    }
    /// So many flakes in each picture. `scatter` is how much their speeds differ, in pixels a frame.
    void start_snow(int count, double scatter) {
        for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
            for (int index = 0; index < count; ++index) {
                flakes.push_back({camera, glm::dvec2(random_.in_cube(1000)),
                                  glm::dvec2(0, 1) + glm::dvec2(random_.in_cube(scatter))});
            }
        }
    }
    void play(std::span<const FramePtr> frames) {
        processor.load(frames);
        processor.compute(Pass::commit, frame_s);
        for (const Track& track : processor.tracks()) {
            if (track.confirmed && std::ranges::count(confirmed, track.serial) == 0) confirmed.push_back(track.serial);
        }
    }
    Dense search(const FaintSearch& how) {
        spy.inner().faint().project(spy.views, how, processor.volume());
        return read_volume(spy, processor.volume());
    }
    [[nodiscard]] FaintSearch plan() const { return FaintHypotheses::plan(spy.views, settings.grid); }
    std::vector<Posterior> ask(std::span<const Probe> probes) {
        std::vector<Posterior> posteriors(probes.size());
        spy.faint().probe(spy.views, probes, posteriors);
        return posteriors;
    }

    const Settings settings;
    const std::vector<Camera> cameras;
    Spy spy;
    Processor processor;
    std::vector<std::uint64_t> confirmed;  ///< The serials of the tracks that were.
    std::vector<Flake> flakes;

private:
    Random random_{1};
};

glm::dvec3 flier_at(int frame) {
    return glm::dvec3(-3.5, 2, -1) + glm::dvec3(4, -2.5, 1) * (frame_s * frame);
}

template <class Visit>
void for_each_neighbour(const Image& image, glm::ivec2 pixel, int reach, const Visit& visit) {
    for_each_pixel(glm::ivec2(2 * reach + 1), [&](int u, int v) {
        const glm::ivec2 at = glm::clamp(pixel + glm::ivec2(u, v) - reach, glm::ivec2(0), image.size - 1);
        visit(image.at(at.x, at.y), u - reach, v - reach);
    });
}

/// Each voxel's strongest evidence at `side`^3 places, every one projected by itself, with no cell ruled out.
Dense sigmas_everywhere(NoisySky& sky, int side) {
    std::vector<Image> matched;
    for (const FaintView& view : sky.spy.views) {
        matched.push_back(read_image(sky.spy, view.evidence.matched, picture, view.evidence.pitch));
    }
    Dense sigmas(sky.settings.grid.size);
    for_each_voxel(sigmas.size * side, [&](glm::ivec3 place) {
        double sum = 0;
        for (std::size_t camera = 0; camera < matched.size(); ++camera) {
            const glm::dvec3 point = sky.settings.grid.to_world((glm::dvec3(place) + 0.5) / static_cast<double>(side));
            const glm::ivec2 pixel =
                glm::clamp(glm::ivec2(sky.cameras[camera].project(point).value() + 0.5F), glm::ivec2(0), picture - 1);
            sum += 1.0 * sky.spy.views[camera].gain * matched[camera].at(pixel.x, pixel.y);
        }
        float& best = sigmas.at(place / side);
        best = std::max(best, static_cast<float>(std::abs(sum) / std::sqrt(matched.size())));
    });
    return sigmas;
}

/// Crops from the edge of a fisheye's circle, around 100 degrees from its axis.
std::vector<Camera> ring_of_fisheyes() {
    const double angle = 1.745;
    const Calibration lens{.intrinsics = Intrinsics{{70, 70}, {55.5 - 70 * angle, 41.5}}, .kind = LensKind::fisheye};
    const glm::dmat3 about_y(std::cos(angle), 0, -std::sin(angle), 0, 1, 0, std::sin(angle), 0, std::cos(angle));
    std::vector<Camera> cameras = ring_of_cameras(8, 26, picture);
    for (Camera& camera : cameras)
        camera = {{camera.pose.position, about_y * camera.pose.camera_from_world}, make_lens(lens, picture)};
    return cameras;
}

std::vector<Camera> ring_of_barrel_lenses() {
    std::vector<Camera> cameras = ring_of_cameras(8, 18, picture);
    for (Camera& camera : cameras) camera.lens = make_lens({.distortion = {-0.2, 0, 0, 0}}, picture);
    return cameras;
}

std::vector<FaintView> views_of(std::span<const Camera> cameras, const Grid& grid) {
    std::vector<FaintView> views;
    for (const Camera& camera : cameras) {
        const Pose& pose = camera.pose;
        views.push_back({{grid.to_grid(pose.position), pose.axis(0), pose.axis(1), pose.axis(2), {}, camera.lens},
                         {.size = camera.lens.size}});
    }
    return views;
}

using Faint = OnEachBackend;

TEST_P(Faint, MatchedPooledAndHalvedEvidenceAndLoudnessAreThoseOfPlainLoops) {
    Random random(2);
    for (const glm::ivec2 size :
         {glm::ivec2(1, 1), glm::ivec2(2, 7), glm::ivec2(67, 41), glm::ivec2(259, 9), glm::ivec2(516, 70)}) {
        for (const int fewest : {0, 1}) {
            Spy spy(backend());
            const Image mask = noise_image(size, fewest, 5, random);
            Processor processor =
                make_processor(spy, std::array{camera_at({0, -9, 0}, {0, 0, 0}, size, {.fov_deg = 2})},
                               {.grid = {.voxel = 1e-4}, .projection = {ProjectionMode::faint}});
            Evidence evidence{.pictures = {{.mask = fewest == 0 ? mask_of(mask) : nullptr}}};
            for (const int range : {10, 10, 10, 25}) {
                // If all of the picture grew louder, the camera would sit out.
                Image image = noise_image(size, 0, 10, random);
                for_each_pixel({(size.x + 3) / 4, size.y},
                               [&](int x, int y) { image.at(x, y) = random.below(range + 1); });
                load_images(processor, std::array{image}, evidence);
                processor.find_motion(Pass::commit);
            }
            processor.project();
            const EvidenceMap& map = spy.views.at(0).evidence;
            const Image raw = read_image(spy, map.raw, size, map.pitch);
            const Image motion = HostMotion(spy, map.motion).image();
            const auto is_halo = [&](int x, int y) {
                int around = 0;
                for_each_pixel(glm::ivec2(20), [&](int u, int v) {
                    const glm::ivec2 at = glm::ivec2(x / 4 - 2, y / 4 - 2) * 4 + glm::ivec2(u, v);
                    if (at == glm::clamp(at, glm::ivec2(0), size - 1)) around += motion.at(at.x, at.y);
                });
                return around >= 64 && 48 * motion.at(x, y) < around;
            };
            Image matched(size);
            for_each_pixel(size, [&](int x, int y) {
                double sum = 0;
                for_each_neighbour(raw, {x, y}, 1, [&](int value, int dx, int dy) {
                    sum += value * (dx == 0 ? 0.5 : 0.25) * (dy == 0 ? 0.5 : 0.25);
                });
                const int clipped = std::clamp(static_cast<int>(std::floor(sum + 0.5)), -72, 72);
                matched.at(x, y) = mask.at(x, y) != 0 && !is_halo(x, y) ? clipped : 0;
            });
            Image high(size, -128);
            Image low(size, 127);
            Loudness loudness{.pixels = count_changed(matched)};
            for_each_pixel(size, [&](int x, int y) {
                for_each_neighbour(matched, {x, y}, 2, [&](int value, int, int) {
                    high.at(x, y) = std::max(high.at(x, y), value);
                    low.at(x, y) = std::min(low.at(x, y), value);
                });
                loudness.squares += static_cast<unsigned>(square(matched.at(x, y)));
                loudness.spans += static_cast<unsigned>(high.at(x, y) - low.at(x, y));
            });
            SCOPED_TRACE(testing::Message() << size.x << " wide");
            ASSERT_GE(4 * count_changed(matched) + 3, matched.values.size());
            const auto* pooled = reinterpret_cast<const std::int8_t*>(map.pooled);
            EXPECT_EQ(largest_gap(read_image(spy, map.matched, size, map.pitch), matched), 0);
            EXPECT_EQ(largest_gap(read_image(spy, pooled, size, map.pitch, 2), high), 0);
            EXPECT_EQ(largest_gap(read_image(spy, pooled + 1, size, map.pitch, 2), low), 0);
            EXPECT_EQ(std::tie(spy.loudness.squares, spy.loudness.pixels, spy.loudness.spans),
                      std::tie(loudness.squares, loudness.pixels, loudness.spans));

            processor.configure({.grid = {.size = {2, 2, 2}, .voxel = 1000}, .projection = {ProjectionMode::faint}});
            processor.find_motion(Pass::preview);
            processor.project();
            const EvidenceMap& for_rays = spy.views.at(0).evidence;
            ASSERT_NE(for_rays.halved, nullptr);
            const std::vector<std::int8_t> halved = bench::download(spy, for_rays.halved, for_rays.halved_bytes());
            Image sums((size + 1) / 2);
            for_each_pixel(size, [&](int x, int y) { sums.at(x / 2, y / 2) += matched.at(x, y); });
            for_each_pixel(sums.size, [&](int x, int y) {
                ASSERT_EQ(halved.at(for_rays.halved_place(x, y)), std::floor(sums.at(x, y) / 4.0 + 0.5));
            });
        }
    }
}

TEST_P(Faint, TheSearchLightsWhatAnUnculledOneFindsAndLeavesNoneBehind) {
    NoisySky sky(backend());
    for (const FaintSearch search : {FaintSearch{1, 3, 3.5F}, FaintSearch{2, 1, 3.5F}}) {
        const Spot spot{flier_at(20 * search.coarse), (search.coarse == 1 ? 1.5 : -1.5) * faint_levels};
        sky.play(sky.film(spot));
        const Dense found = sky.search(search);
        const Dense sigmas = sigmas_everywhere(sky, search.coarse * search.fine);
        ASSERT_GT(sigmas.at(sky.settings.grid.to_grid(spot.position)), 6);
        std::size_t unlike = 0;
        for_each_voxel(found.size, [&](glm::ivec3 voxel) {
            ASSERT_TRUE(found.at(voxel) > 0 || sigmas.at(voxel) < 6);
            if (found.at(voxel) == 0) return;
            const float stated = search.floor + 0.5F * std::log2(16 * found.at(voxel));
            if (std::abs(stated - sigmas.at(voxel)) > 0.01F) ++unlike;
        });
        ASSERT_GT(count_lit(found), 10U);
        // Taking projection as linear now and then picks the next pixel.
        EXPECT_LE(unlike, count_lit(found) / 5);
    }
    EXPECT_EQ(count_lit(sky.search({1, 1, 30})), 0U);
}

TEST_P(Faint, TheSearchAndAProbeFindATargetBehindFisheyes) {
    const std::vector<Camera> cameras = ring_of_fisheyes();
    NoisySky sky(backend(), cameras);
    const Spot spot{{0.6, -0.3, 0.4}, 1.5 * faint_levels};
    for (const Camera& camera : cameras) ASSERT_LT(camera.pose.to_camera(spot.position).z, 0);
    sky.play(sky.film(spot));
    const Dense found = sky.search({1, 3, 3.5F});
    const Dense sigmas = sigmas_everywhere(sky, 3);
    const glm::dvec3 place = sky.settings.grid.to_grid(spot.position);
    ASSERT_GT(sigmas.at(place), 6);
    EXPECT_NEAR(faint_sigmas(found.at(place), 3.5F), sigmas.at(place), 0.3);
    for_each_voxel(found.size, [&](glm::ivec3 voxel) { ASSERT_TRUE(found.at(voxel) > 0 || sigmas.at(voxel) < 6); });
    const Posterior posterior = sky.ask(std::array{Probe{place, glm::vec3(0), glm::mat3(0.5F), 7}})[0];
    EXPECT_EQ(posterior.seeing, CameraSet(0xFF));
    EXPECT_GT(posterior.log_ratio, 10);
}

TEST_P(Faint, RaysPlaceASpotOfEitherSignToAPixelThroughAnyLens) {
    for (const std::vector<Camera>& cameras : {ring_of_cameras(8, 18, picture), ring_of_barrel_lenses(),
                                               ring_of_fisheyes(), ring_of_cameras(few_cameras + 4, 18, picture)}) {
        NoisySky sky(backend(), cameras, {.size = {3, 3, 2}, .voxel = 4});
        glm::dvec3 before(0);
        for (const Spot& spot : {Spot{{-3, 1, -1}, 1.3 * faint_levels}, Spot{{2.6, -0.3, 1.4}, -1.3 * faint_levels}}) {
            sky.play(sky.film(spot));
            ASSERT_TRUE(sky.plan().uses_rays());
            const Peak best = std::ranges::max(sky.spy.on_rays, {}, &Peak::value);
            const glm::vec3 place = sky.settings.grid.to_grid(spot.position);
            EXPECT_LT(glm::distance(best.at, place), 1.5 * sky.plan().pixel_width);
            EXPECT_GT(faint_sigmas(best.value, sky.plan().floor), 6);
            const Dense volume = read_volume(backend(), sky.processor.volume());
            EXPECT_EQ(volume.at(place), best.value);
            EXPECT_LT(volume.at(before), best.value / 16);
            before = place;
        }
    }
}

TEST_P(Faint, RaysFindMostOfTheWeakSpotsThatEveryCellGives) {
    NoisySky by_cells(backend());
    NoisySky by_rays(backend(), by_cells.cameras, coarse_grid);
    Random random(5);
    int in_cells = 0;
    int on_rays = 0;
    for (int frame = 0; frame < 60; ++frame) {
        const Spot spot{random.in_cube(3), 0.7 * faint_levels};
        const std::vector<FramePtr> frames = by_cells.film(spot);
        for (NoisySky* sky : {&by_cells, &by_rays}) {
            sky->processor.load(frames);
            sky->processor.find_motion(Pass::commit);
            sky->processor.project();
        }
        // Above the floor of either, and where noise seldom is.
        constexpr float enough = 4.5F;
        const float value = read_volume(backend(), by_cells.processor.volume()).at(fine_grid.to_grid(spot.position));
        in_cells += faint_sigmas(value, by_cells.plan().floor) > enough ? 1 : 0;
        on_rays += std::ranges::any_of(by_rays.spy.on_rays,
                                       [&](const Peak& peak) {
                                           return faint_sigmas(peak.value, by_rays.plan().floor) > enough &&
                                                  glm::distance(coarse_grid.to_world(peak.at), spot.position) <
                                                      fine_grid.voxel;
                                       })
                       ? 1
                       : 0;
    }
    ASSERT_GT(in_cells, 20);
    EXPECT_GE(4 * on_rays, 3 * in_cells);
}

TEST_P(Faint, UnderNoiseAloneAProbesLikelihoodRatioAveragesOne) {
    NoisySky sky(backend());
    Random random(3);
    std::vector<Probe> probes(300);
    double mean = 0;
    for (int frame = 0; frame < 10; ++frame) {
        sky.play(sky.film({}));
        for (Probe& probe : probes) {
            probe = {sky.settings.grid.to_grid(random.in_cube(3)), glm::vec3(0), glm::mat3(0.5F),
                     random.below(2) == 0 ? 2.0F : -2.0F};
        }
        for (const Posterior& posterior : sky.ask(probes)) mean += std::exp(posterior.log_ratio) / 3000;
    }
    // Interpolating between pixels smooths the noise a little, which errs on the safe side.
    EXPECT_GT(mean, 0.6);
    EXPECT_LT(mean, 1.1);
}

TEST_P(Faint, AProbeFindsASpotOfItsOwnSign) {
    NoisySky sky(backend());
    const Spot spot{{1.1, -0.7, 0.4}, -1.5 * faint_levels};
    sky.play(sky.film(spot));
    const glm::vec3 truth = sky.settings.grid.to_grid(spot.position);
    const Probe dark{truth + glm::vec3(0.6, -0.5, 0.4), glm::vec3(0), glm::mat3(0.6F), -6};
    Probe bright = dark;
    bright.strength = 6;
    const std::vector<Posterior> found = sky.ask(std::array{dark, bright});
    EXPECT_GT(found[0].log_ratio, 10);
    EXPECT_LT(glm::distance(dark.centre + dark.spread * found[0].offset, truth), 0.4);
    EXPECT_LT(found[0].covariance[0][0], 0.3);
    EXPECT_EQ(found[0].seeing, CameraSet(0xFF));
    EXPECT_TRUE(std::all_of(found[0].sigmas, found[0].sigmas + 8, [](float sigmas) { return sigmas > 0; }));
    EXPECT_LT(found[1].log_ratio, 0);

    Probe partial = dark;
    partial.ignored = CameraSet(0x3E);
    const Posterior from_three = sky.ask(std::array{partial})[0];
    EXPECT_EQ(from_three.seeing, CameraSet(0xC1));
    EXPECT_LT(from_three.log_ratio, found[0].log_ratio);
}

TEST_P(Faint, ManyCamerasAreSearchedAndProbed) {
    constexpr int count = few_cameras + 4;
    NoisySky sky(backend(), ring_of_cameras(count, 18, picture));
    const Spot spot{{0.6, -0.3, 0.4}, faint_levels};
    sky.play(sky.film(spot));
    const glm::dvec3 place = sky.settings.grid.to_grid(spot.position);
    EXPECT_GT(sky.search({1, 3, 6}).at(place), 0);
    const Posterior last = sky.ask(std::array{Probe{place, {}, glm::mat3(0.3F), 4, CameraSet::below(few_cameras)}})[0];
    EXPECT_EQ(last.seeing, CameraSet::below(count) & ~CameraSet::below(few_cameras));
    EXPECT_GT(last.log_ratio, 0);
}

TEST_P(Faint, TracksAndShowsATargetThatNoOneCameraShows) {
    for (const Grid& grid : {fine_grid, coarse_grid}) {
        NoisySky sky(backend(), ring_of_cameras(8, 18, picture), grid);
        for (int frame = 0; frame < 45; ++frame) {
            sky.play(sky.film({flier_at(frame), faint_levels}));
            if (frame < 25) continue;
            SCOPED_TRACE(testing::Message() << "voxels of " << grid.voxel << ", frame " << frame);
            const auto track = std::ranges::find(sky.processor.tracks(), true, &Track::confirmed);
            ASSERT_NE(track, sky.processor.tracks().end());
            EXPECT_LT(glm::distance(track->now.state.position, flier_at(frame)), 0.4);
            EXPECT_GT(read_volume(backend(), sky.processor.volume()).at(grid.to_grid(flier_at(frame))), 0);
        }
        EXPECT_EQ(sky.confirmed.size(), 1U);
        EXPECT_EQ(sky.plan().uses_rays(), grid == coarse_grid);
    }
}

TEST_P(Faint, AllocatesNothingForAFrameOnceRowsHaveBecomeFinal) {
    for (const Grid& grid : {fine_grid, coarse_grid}) {
        NoisySky sky(backend(), ring_of_cameras(8, 18, picture), grid);
        std::size_t news = 0;
        for (int frame = 0; frame < 440; ++frame) {
            const double angle = 1.2 * frame_s * frame;
            const std::vector<FramePtr> frames =
                sky.film({{2.5 * std::cos(angle), 2.5 * std::sin(angle), 0}, 1.5 * faint_levels});
            if (frame == 370) news = sky.spy.allocations = 0;
            const std::size_t before = count_of_news();
            sky.play(frames);
            sky.processor.take_settled();
            news += count_of_news() - before;
        }
        EXPECT_EQ(sky.confirmed.size(), 1U);
        EXPECT_EQ(news, 0U);
        EXPECT_EQ(sky.spy.allocations, 0);
    }
}

TEST_P(Faint, NoiseMakesNoTrack) {
    for (const Grid& grid : {fine_grid, coarse_grid}) {
        NoisySky sky(backend(), ring_of_cameras(8, 18, picture), grid);
        for (int frame = 0; frame < 60; ++frame) sky.play(sky.film({}));
        EXPECT_EQ(sky.confirmed.size(), 0U);
    }
}

TEST_P(Faint, SomethingBrightInOneCameraMakesNoTrack) {
    for (const Grid& grid : {fine_grid, coarse_grid}) {
        NoisySky sky(backend(), ring_of_cameras(8, 18, picture), grid);
        for (int frame = 0; frame < 45; ++frame) sky.play(sky.film({flier_at(frame), 100, CameraSet::only(2)}));
        EXPECT_EQ(sky.confirmed.size(), 0U);
    }
}

TEST_P(Faint, SnowThatSetsInBeforeEachCameraMakesNoTrack) {
    for (const Grid& grid : {fine_grid, coarse_grid}) {
        for (const int cameras : {2, 3, 5}) {
            NoisySky sky(backend(), ring_of_cameras(cameras, 18, picture), grid);
            for (int frame = 0; frame < 50; ++frame) {
                if (frame == 10) sky.start_snow(25, 0.7);
                sky.play(sky.film({}));
            }
            EXPECT_EQ(sky.confirmed.size(), 0U) << cameras << " cameras, voxels of " << grid.voxel;
        }
    }
}

TEST_P(Faint, ATargetIsTrackedThroughLightSnow) {
    NoisySky sky(backend());
    sky.start_snow(8, 0.7);
    for (int frame = 0; frame < 45; ++frame) sky.play(sky.film({flier_at(frame), 2 * faint_levels}));
    ASSERT_EQ(sky.confirmed.size(), 1U);
    ASSERT_EQ(sky.processor.detections().size(), 1U);
    EXPECT_LT(glm::distance(sky.processor.detections()[0].position, flier_at(44)), 0.4);
    EXPECT_EQ(sky.processor.blindness(0), Blindness::none);
}

TEST_P(Faint, SnowThatAgreesForLongBlindsAPair) {
    NoisySky sky(backend(), ring_of_cameras(2, 18, picture));
    sky.start_snow(25, 0.1);
    for (int frame = 0; frame < 70; ++frame) sky.play(sky.film({}));
    EXPECT_EQ(sky.confirmed.size(), 0U);
    EXPECT_EQ(sky.processor.blindness(0), Blindness::clutter);
    sky.processor.forget();
    EXPECT_NE(sky.processor.blindness(0), Blindness::clutter);
}

TEST_P(Faint, ATargetThatIsTooFastIsCountedAndNotTracked) {
    NoisySky sky(backend());
    Settings settings = sky.settings;
    settings.targets.max_speed = 3;
    sky.processor.configure(settings);
    for (int frame = 0; frame < 45; ++frame) sky.play(sky.film({flier_at(frame), 2 * faint_levels}));
    EXPECT_EQ(sky.confirmed.size(), 0U);
    EXPECT_EQ(sky.processor.dropped(), Dropped{.too_fast = 1});
}

TEST_P(Faint, ATargetThatLeavesTheGivenVolumeIsNoLongerReported) {
    for (const bool keeps : {false, true}) {
        NoisySky sky(backend());
        Settings settings = sky.settings;
        settings.targets.keeps_to_volume = keeps;
        sky.processor.configure(settings);
        for (int frame = 0; frame < 30; ++frame) sky.play(sky.film({{0, 0, 0.17 * frame}, 2 * faint_levels}));
        EXPECT_EQ(sky.confirmed.size(), 1U);
        EXPECT_EQ(sky.processor.detections().size(), keeps ? 0U : 1U);
    }
}

TEST_P(Faint, PreviewsChangeNothingThatFollows) {
    const auto confirmations = [&](bool previews) {
        NoisySky sky(backend(), ring_of_cameras(6, 18, picture));
        sky.start_snow(8, 0.7);
        std::vector<std::size_t> counts;
        for (int frame = 0; frame < 45; ++frame) {
            const std::vector<FramePtr> frames = sky.film({flier_at(frame), 3 * faint_levels});
            sky.processor.load(frames);
            if (previews) sky.processor.compute(Pass::preview, frame_s);
            sky.play(frames);
            counts.insert(counts.end(), {sky.processor.tracks().size(), sky.confirmed.size()});
        }
        EXPECT_EQ(sky.confirmed.size(), 1U);
        return counts;
    };
    EXPECT_EQ(confirmations(true), confirmations(false));
}

VS_ON_EACH_BACKEND(Faint);

TEST(FaintPlan, SearchesEveryCellOfASmallSceneAndBoundsTheWorkInAnyOther) {
    const auto plan = [](int cameras, double radius, glm::ivec2 size, const Grid& grid) {
        return FaintHypotheses::plan(views_of(ring_of_cameras(cameras, radius, size), grid), grid);
    };
    EXPECT_FALSE(plan(8, 280, {960, 540}, {.size = {160, 160, 96}, .voxel = 1.25}).uses_rays());
    for (const int cameras : {2, 10, max_cameras}) {
        for (const glm::ivec2 size : {glm::ivec2(960, 540), glm::ivec2(7680, 4320)}) {
            const FaintSearch search = plan(cameras, 1400, size, {.size = glm::ivec3(500), .voxel = 6});
            ASSERT_TRUE(search.uses_rays());
            const double lookups_a_ray = 500 / search.ray_step() * (cameras - 1.0);
            EXPECT_LE(lookups_a_ray / square(search.patch_side), 8);
        }
    }
}

TEST(FaintRays, PassOverNoStepThatAViewSees) {
    Random random(6);
    int seen = 0;
    int passed_over = 0;
    for (const std::vector<Camera>& cameras : {ring_of_cameras(8, 18, picture), ring_of_barrel_lenses()}) {
        const std::vector<FaintView> views = views_of(cameras, {});
        FaintRay ray(views[0], PixelPatch(picture, 1, 0), 0, {}, {});
        for (int trial = 0; trial < 400; ++trial) {
            ray.origin = random.in_cube(30);
            ray.step = random.in_cube(0.5);
            ray.steps = 100;
            const FaintView& view = views[static_cast<std::size_t>(trial) % views.size()];
            const StepRange range = ray.steps_in(view.view);
            for (int step = 0; step < ray.steps; ++step) {
                glm::vec2 pixel;
                const bool is_seen = view.locate(ray.at(step), pixel);
                ASSERT_TRUE(range.meets(step, 1) || !is_seen);
                seen += is_seen ? 1 : 0;
                passed_over += range.meets(step, 1) ? 0 : 1;
            }
        }
    }
    EXPECT_GT(seen, 4000);
    EXPECT_GT(passed_over, 0.95 * (80'000 - seen));
}

TEST(CudaAgainstCpu, FaintRaysAgree) {
    const auto cuda = backend_named("cuda");
    if (!cuda) return;
    const auto cpu = cpu::make_backend();
    NoisySky on_cuda(*cuda, ring_of_barrel_lenses(), coarse_grid);
    NoisySky on_cpu(*cpu, ring_of_barrel_lenses(), coarse_grid);
    FaintSearch search;
    std::vector<std::vector<Peak>> found;
    for (NoisySky* sky : {&on_cuda, &on_cpu}) {
        sky->play(sky->film({flier_at(9), faint_levels}));
        search = sky->plan();
        search.floor = 1;
        // Several stretches to a ray.
        search.pixel_width /= 16;
        sky->spy.faint().follow_rays(std::vector(sky->spy.views), search, coarse_grid.size,
                                     found.emplace_back(sky->spy.on_rays.size()));
    }
    std::size_t lit = 0;
    std::size_t unlike = 0;
    for (std::size_t ray = 0; ray < found[1].size(); ++ray) {
        lit += found[1][ray].value > 0 ? 1 : 0;
        const bool is_alike = glm::distance(found[0][ray].at, found[1][ray].at) < 1e-3 &&
                              std::abs(found[0][ray].value - found[1][ray].value) <= 0.01 * found[1][ray].value;
        unlike += is_alike ? 0 : 1;
    }
    ASSERT_GT(lit, 100U);
    // Rounding now and then picks the next pixel.
    EXPECT_LE(unlike, lit / 20);
}

TEST(CudaAgainstCpu, FaintSearchesAndProbesAgree) {
    const auto cuda = backend_named("cuda");
    if (!cuda) return;
    const auto cpu = cpu::make_backend();
    NoisySky on_cuda(*cuda);
    NoisySky on_cpu(*cpu);
    for (NoisySky* sky : {&on_cuda, &on_cpu}) sky->play(sky->film({flier_at(9), faint_levels}));
    for (std::size_t camera = 0; camera < on_cpu.cameras.size(); ++camera) {
        const auto matched = [&](NoisySky& sky) {
            const EvidenceMap& map = sky.spy.views[camera].evidence;
            return read_image(sky.spy, map.matched, map.size, map.pitch);
        };
        EXPECT_EQ(largest_gap(matched(on_cuda), matched(on_cpu)), 0);
    }
    for (const FaintSearch search : {FaintSearch{1, 2, 3}, FaintSearch{3, 3, 1}}) {
        EXPECT_LT(relative_l1(on_cuda.search(search).values, on_cpu.search(search).values), 1e-3);
    }
    Random random(4);
    std::vector<Probe> probes(100);
    for (Probe& probe : probes) probe = {10.0 + random.in_cube(25), glm::vec3(0), glm::mat3(0.5F), 4};
    const std::vector<Posterior> found = on_cuda.ask(probes);
    const std::vector<Posterior> expected = on_cpu.ask(probes);
    for (std::size_t index = 0; index < probes.size(); ++index) {
        EXPECT_NEAR(found[index].log_ratio, expected[index].log_ratio, 1e-2);
        EXPECT_LT(glm::distance(found[index].offset, expected[index].offset), 1e-2);
        EXPECT_EQ(found[index].seeing, expected[index].seeing);
    }
}

}  // namespace
}  // namespace vs::test
