// Cameras on poles film clouds that drift over a strip of land.
#include <functional>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/geometry/turns.hpp"
#include "engine/engine.hpp"
#include "engine/stages/sight/sway_gauge.hpp"
#include "tests/support/scenes/scenes.hpp"

namespace vs::test {
namespace {

constexpr glm::ivec2 size(256, 160);
constexpr double rate = 25;

/// Random levels from -1 to 1, a unit apart, and smooth between them.
double texture(glm::dvec2 at) {
    const glm::ivec2 cell = glm::floor(at);
    const auto corner = [&](int x, int y) {
        unsigned hash = static_cast<unsigned>(cell.x + x) * 73856093U ^ static_cast<unsigned>(cell.y + y) * 19349663U;
        hash = (hash ^ (hash >> 13U)) * 2654435761U;
        return (hash >> 16U) / 32768.0 - 1;
    };
    const glm::dvec2 part = glm::smoothstep(0.0, 1.0, at - glm::dvec2(cell));
    return glm::mix(glm::mix(corner(0, 0), corner(1, 0), part.x), glm::mix(corner(0, 1), corner(1, 1), part.x), part.y);
}

/// The level at a pixel of the camera at rest.
using Scenery = std::function<double(glm::dvec2 pixel, double time_s)>;
/// A turn about the camera's own axes, in pixels at its focal length.
using Mount = std::function<glm::dvec3(double time_s)>;

double land(glm::dvec2 pixel) {
    return 70 + 30 * texture(pixel / 3.0);
}

double clouds(glm::dvec2 pixel, double time_s) {
    return 160 + 14 * texture((pixel - glm::dvec2(4, 1) * time_s) / 7.0);
}

double outdoors(glm::dvec2 pixel, double time_s) {
    return glm::mix(clouds(pixel, time_s), land(pixel), glm::smoothstep(-1.0, 1.0, pixel.y - (size.y - 45)));
}

glm::dvec3 at_rest(double /*time_s*/) {
    return glm::dvec3(0);
}

Mount swaying(double pixels, unsigned seed) {
    Random random(seed);
    const glm::dvec3 slow = 5.0 + random.in_cube(1);
    const glm::dvec3 fast = 11.0 + random.in_cube(3);
    const glm::dvec3 phase = random.in_cube(3);
    return
        [=](double time_s) { return pixels / 2 * (glm::sin(slow * time_s + phase) + glm::sin(fast * time_s - phase)); };
}

Camera turned(Camera camera, glm::dvec3 pixels) {
    turn_by(camera.pose, glm::transpose(camera.pose.camera_from_world) * pixels / double{camera.lens.focal.x});
    return camera;
}

/// The scenery as `now` sees it, with a dark spot at each of `spots`.
FramePtr film(const Camera& rest, const Camera& now, const Scenery& scenery, double time_s, Random& random,
              std::span<const glm::dvec2> spots = {}) {
    const glm::dmat3 back = rest.pose.camera_from_world * glm::transpose(now.pose.camera_from_world);
    const glm::dvec2 centre = rest.lens.centre;
    const double focal = rest.lens.focal.x;
    const Image image = noisy_image(size, 0, random, [&](int x, int y) {
        const glm::dvec3 ray = back * glm::dvec3(glm::dvec2(x, y) - centre, focal);
        double level = scenery(centre + glm::dvec2(ray) * focal / ray.z, time_s) + random.between(-3, 3);
        for (const glm::dvec2 spot : spots) level *= 1 - 0.8 * spot_at(x, y, spot);
        return level;
    });
    return frame_of(image);
}

class Sways : public OnEachBackend {
protected:
    struct Gauged {
        double first_s = INFINITY;  ///< At which it gave a sway.
        double miss_px = 0;         ///< The RMS over the last two seconds.
    };

    Gauged gauge(const Scenery& scenery, const Mount& mount, double seconds = 6, bool is_on_device = false) {
        const Camera rest = camera_at({0, -50, 0}, {9, 0, 20}, size);
        SwayGauge gauge;
        Random random(1);
        Buffer store;
        Gauged gauged;
        for (int number = 0; number < seconds * rate; ++number) {
            const double time_s = number / rate;
            const Camera now = turned(rest, mount(time_s));
            const FramePtr filmed = film(rest, now, scenery, time_s, random);
            const Frame sent{.planes = backend().upload(filmed->planes, store), .on_device = true};
            Cutouts cutouts;
            gauge.order(cutouts, is_on_device ? sent : *filmed, rest.lens, time_s);
            cutouts.fetch(backend());
            gauge.add(cutouts, is_on_device ? sent : *filmed, rest.lens, time_s);
            const SeenSway seen = gauge.sway(rest.pose);
            if (seen.swing2 > 0) gauged.first_s = std::min(gauged.first_s, time_s);
            if (time_s >= seconds - 2)
                gauged.miss_px += square(slip_px(rest, seen.turn - turn_between(rest.pose, now.pose))) / (2 * rate);
        }
        gauged.miss_px = std::sqrt(gauged.miss_px);
        return gauged;
    }

    /// The median miss of the rows of the last two seconds, of which there must be one a moment. One bird circles.
    double track_bird(int cameras, double scenery_px, double bird_px, bool follows = true, bool is_alike = false) {
        std::string text = fmt::format("[rig]\nfollow = {}\n", follows);
        text += "[volume]\ncenter = [0, 0, 9]\nsize = [32, 32, 16]\nvoxel = 2\n";
        const std::array positions{"0, -40, 0", "40, 0, 1", "-30, 30, 2"};
        for (int index = 0; index < cameras; ++index) {
            text += fmt::format("[[camera]]\nposition = [{}]\nlook_at = [0, 0, 7]\nresolution = [256, 160]\nfov = 60\n",
                                positions.at(static_cast<std::size_t>(index)));
        }
        const Scene scene = parse_scene(text, "s.toml", {});
        Engine engine(scene, backend());
        const auto bird = [](double time_s) { return glm::dvec3(8 * std::cos(time_s), 8 * std::sin(time_s), 10); };
        constexpr double seconds = 7;
        Random random(2);
        std::vector<double> misses_m;
        for (int number = 0; number < seconds * rate; ++number) {
            const double time_s = number / rate;
            std::vector<FramePtr> frames;
            for (const SceneCamera& camera : scene.cameras) {
                const Camera rest{camera.pose, make_lens(camera.calibration, size)};
                const glm::dvec3 turn = swaying(1, is_alike ? 0 : static_cast<unsigned>(frames.size()))(time_s);
                const std::array spots{glm::dvec2(turned(rest, bird_px * turn).project(bird(time_s)).value())};
                frames.push_back(film(rest, turned(rest, scenery_px * turn), outdoors, time_s, random, spots));
            }
            const MomentPtr moment = engine.step(time_s, frames, std::vector<double>(frames.size()));
            double miss_m = INFINITY;
            for (const TrackState& track : moment->tracks) {
                if (track.is_reported()) miss_m = std::min(miss_m, glm::distance(track.point.position, bird(time_s)));
            }
            if (time_s >= seconds - 2) misses_m.push_back(miss_m);
        }
        std::ranges::sort(misses_m);
        return misses_m[misses_m.size() / 2];
    }
};

VS_ON_EACH_BACKEND(Sways);

TEST_P(Sways, AreMeasuredToAFractionOfAPixelOverLandAndByCloudsAlone) {
    for (const double pixels : {1.5, 8.0}) {
        const Gauged over_land = gauge(outdoors, swaying(pixels, 3));
        EXPECT_LT(over_land.first_s, 2) << pixels;
        EXPECT_LT(over_land.miss_px, 0.1 * pixels + 0.1) << pixels;
    }
    EXPECT_LT(gauge(clouds, swaying(4, 4), 8).miss_px, 0.8);
}

TEST_P(Sways, AreFoundAfterACalmAndInPicturesOnTheDevice) {
    const Mount gust = [wind = swaying(4, 5)](double time_s) { return time_s < 4 ? glm::dvec3(0) : wind(time_s); };
    const Gauged on_host = gauge(outdoors, gust, 10);
    EXPECT_GT(on_host.first_s, 4);
    EXPECT_LT(on_host.first_s, 7);
    EXPECT_LT(on_host.miss_px, 0.5);
    EXPECT_EQ(gauge(outdoors, gust, 10, true).miss_px, on_host.miss_px);
}

TEST_P(Sways, AreNotSeenInCloudsNoiseAKnockOrTrees) {
    EXPECT_EQ(gauge(outdoors, at_rest, 4).first_s, INFINITY);
    EXPECT_EQ(gauge(clouds, at_rest, 4).first_s, INFINITY);
    const auto noise = [](glm::dvec2 pixel, double time_s) { return 60 + 40 * texture(pixel + 7000 * time_s); };
    EXPECT_EQ(gauge(noise, at_rest, 4).first_s, INFINITY);
    EXPECT_EQ(gauge(outdoors, [](double time_s) { return glm::dvec3(time_s < 1 ? 0 : 3); }).first_s, INFINITY);
    // Each has its own pace, and they are all that there is to see.
    const auto trees = [](glm::dvec2 pixel, double time_s) {
        const double bend = 3 * std::sin((5 + std::floor(pixel.x / 64)) * time_s);
        return pixel.y > size.y - 60 ? land(pixel + glm::dvec2(bend, 0)) : 160;
    };
    EXPECT_EQ(gauge(trees, at_rest).first_s, INFINITY);
}

/// A pixel is 0.18 m wide at the bird.
TEST_P(Sways, AreTakenOutOfALoneTrackFromTwoCameras) {
    EXPECT_LT(track_bird(2, 4, 4), 0.12);
    EXPECT_GT(track_bird(2, 4, 4, false), 0.24);
}

TEST_P(Sways, OfTheSceneryAloneAreOverruledByTheTracks) {
    EXPECT_LT(track_bird(3, 2, 0), 0.06);
    EXPECT_LT(track_bird(3, 1, 0, true, true), 0.06) << "in one wind";
}

}  // namespace
}  // namespace vs::test
