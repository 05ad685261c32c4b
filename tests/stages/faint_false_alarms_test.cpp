// Counts the tracks that noise and clutter alone give in faint mode. It needs pictures, which are small here so that
// an hour of them can be had.
#include <algorithm>
#include <future>
#include <numbers>
#include <set>

#include "core/settings.hpp"
#include "cpu/backend.hpp"
#include "cpu/parallel.hpp"
#include "tests/support/scenes/scenes.hpp"

namespace vs::test {
namespace {

constexpr glm::ivec2 picture(80, 60);
constexpr double frame_s = 1.0 / 30, hour_s = 3600;
constexpr double noise_levels = 3;

/// What is in front of each lens. It comes and goes, and no other camera sees it.
struct Clutter {
    double count = 0;     ///< Near each picture, on average.
    double sigmas = 0;    ///< The most that one stands out from a pixel's noise. The least is a third of that.
    glm::dvec2 wind{0};   ///< In pixels a second, and alike in all pictures.
    double scatter = 0;   ///< How much their velocities differ.
    double weave_px = 0;  ///< To either side of a straight line.
};

struct Weather {
    const char* name;
    int cameras;
    Clutter clutter;
    double duration_s, false_alarms;
};

std::ostream& operator<<(std::ostream& stream, const Weather& weather) {
    return stream << weather.name;
}

class Foreground {
public:
    Foreground(const Clutter& clutter, unsigned seed) : clutter_(clutter), random_(seed), bits_(seed) {
        for (float& level : noise_) level = static_cast<float>(120.5 + noise_levels * random_.normal());
    }

    FramePtr film(double time_s) {
        std::erase_if(motes_, [&](const Mote& mote) { return time_s > mote.middle_s + life_s / 2; });
        for (; next_s_ < time_s; next_s_ -= std::log(random_.between(1e-9, 1)) * life_s / clutter_.count) {
            if (next_s_ > -life_s) add_mote(next_s_ + life_s / 2);
        }
        for (float& level : levels_) level = noise_[bits_() % noise_.size()];
        for (const Mote& mote : motes_) {
            const double age_s = time_s - mote.middle_s;
            const glm::dvec2 phase = mote.phase + mote.pace * age_s;
            draw(mote.place + mote.velocity * age_s +
                     clutter_.weave_px * glm::dvec2(std::sin(phase.x), std::sin(phase.y)),
                 mote.levels);
        }
        Image image(picture);
        std::ranges::transform(levels_, image.values.begin(), [](float level) { return static_cast<int>(level); });
        return frame_of(image);
    }

private:
    static constexpr double life_s = 6;

    struct Mote {
        glm::dvec2 place, velocity, phase;
        double middle_s, pace, levels;
    };

    void add_mote(double middle_s) {
        const auto pair = [&](double most) { return glm::dvec2{random_.between(0, most), random_.between(0, most)}; };
        motes_.push_back({pair(1) * glm::dvec2(picture),
                          clutter_.wind + clutter_.scatter * glm::dvec2{random_.normal(), random_.normal()},
                          pair(2 * std::numbers::pi), middle_s, random_.between(2, 9),
                          -noise_levels * clutter_.sigmas * random_.between(1.0 / 3, 1)});
    }
    void draw(glm::dvec2 pixel, double levels) {
        const glm::ivec2 low = glm::max(glm::ivec2(pixel) - 3, 0);
        const glm::ivec2 high = glm::min(glm::ivec2(pixel) + 4, picture - 1);
        for (int y = low.y; y <= high.y; ++y) {
            for (int x = low.x; x <= high.x; ++x)
                row_of(levels_.data(), picture.x, y)[x] += static_cast<float>(levels * spot_at(x, y, pixel));
        }
    }

    Clutter clutter_;
    Random random_;
    std::mt19937 bits_;
    std::vector<float> noise_ = std::vector<float>(1U << 16U);
    std::vector<float> levels_ = std::vector<float>(std::size_t{picture.x} * picture.y);
    std::vector<Mote> motes_;
    double next_s_ = -life_s;
};

struct Tally {
    std::size_t tracks = 0;
    double watched_s = 0;
};

Tally watch(const Weather& weather, double duration_s, unsigned seed) {
    Settings settings{.grid = {.size = {20, 20, 14}, .voxel = 0.55}, .projection = {ProjectionMode::faint}};
    settings.projection.false_alarms = weather.false_alarms;
    // Two cameras of a ring of two would face each other.
    std::vector<Camera> cameras = ring_of_cameras(std::max(weather.cameras, 3), 18, picture);
    cameras.resize(static_cast<std::size_t>(weather.cameras));
    const auto backend = cpu::make_backend();
    Processor processor = make_processor(*backend, cameras, settings);
    std::vector<Foreground> foregrounds;
    for (unsigned camera = 0; camera < cameras.size(); ++camera)
        foregrounds.emplace_back(weather.clutter, 400 + 10 * seed + camera);

    std::set<std::uint64_t> serials;
    std::vector<FramePtr> frames(cameras.size());
    double watched_s = 0;
    cpu::with_threads(1, [&] {
        for (long frame = 0; frame < std::lround(duration_s / frame_s); ++frame) {
            const double time_s = static_cast<double>(frame) * frame_s;
            std::ranges::transform(foregrounds, frames.begin(), [&](Foreground& one) { return one.film(time_s); });
            processor.load(frames);
            processor.compute(Pass::commit, frame_s);
            processor.take_settled();
            watched_s += processor.blindness(0) == Blindness::none ? frame_s : 0;
            for (const Track& track : processor.tracks()) {
                if (track.confirmed) serials.insert(track.serial);
            }
        }
    });
    return {serials.size(), watched_s};
}

class FaintFalseAlarms : public testing::TestWithParam<Weather> {};

constexpr Clutter snow{8, 8, {5, 30}, 8}, insects{3, 8, {}, 30, 4}, gnats{6, 3, {}, 30, 4};
constexpr Clutter darts{0.5, 8, {}, 25}, leaves{4, 6, {}, 0, 4};
const double usual = ProjectionSettings().false_alarms;

// Few things are the hardest, as the decoys then seldom meet any.
INSTANTIATE_TEST_SUITE_P(Quick, FaintFalseAlarms,
                         testing::Values(Weather{"darts_two", 2, darts, 30, 10},
                                         Weather{"darts_four", 4, darts, 30, 10}),
                         [](const auto& instance) { return instance.param.name; });

// Each takes about seven minutes of CPU time.
INSTANTIATE_TEST_SUITE_P(
    DISABLED_Hour, FaintFalseAlarms,
    testing::Values(Weather{"darts_two", 2, darts, hour_s, 10}, Weather{"darts_four", 4, darts, hour_s, usual},
                    Weather{"gnats_two", 2, gnats, hour_s, 100}, Weather{"insects_three", 3, insects, hour_s, 10},
                    Weather{"snow_three", 3, snow, hour_s, usual}, Weather{"leaves_two", 2, leaves, hour_s, 100}),
    [](const auto& instance) { return instance.param.name; });

TEST_P(FaintFalseAlarms, AreNoMoreThanTheSceneAllows) {
    // A long time is watched in parts at once. Each starts with no knowledge of the clutter, which is no easier.
    constexpr double longest_part_s = 225;
    const Weather& weather = GetParam();
    const double count = std::ceil(weather.duration_s / longest_part_s);
    std::vector<std::future<Tally>> parts;
    for (unsigned seed = 0; seed < count; ++seed)
        parts.push_back(std::async(std::launch::async, watch, weather, weather.duration_s / count, seed));
    Tally all;
    for (std::future<Tally>& part : parts) {
        const Tally tally = part.get();
        all = {all.tracks + tally.tracks, all.watched_s + tally.watched_s};
    }
    const double allowed = weather.false_alarms * weather.duration_s / hour_s;
    fmt::print("{} tracks where {:.3g} are allowed; {:.0f} % of the time was watched\n", all.tracks, allowed,
               100 * all.watched_s / weather.duration_s);
    // A count at just that rate would scatter by its root.
    EXPECT_LE(static_cast<double>(all.tracks), allowed + 2 * std::sqrt(allowed));
}

}  // namespace
}  // namespace vs::test
