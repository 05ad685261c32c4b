#include "engine/timing/aligner.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "tests/support/property.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

struct Film {
    double rate = 30;
    int count = 0;
    double offset_s = 0;
    std::vector<int> missing = {};
    double stated_rate = rate;
    int faulty = -1;
    std::string name = {};
    Aligner::Kind kind = Aligner::Kind::pictures;
};

/// Each frame's width is its number. Seeking lands on every tenth, as on keyframes.
class Counter final : public Source {
public:
    explicit Counter(Film film) : film_(std::move(film)), info_{{1, 1}, film_.stated_rate, film_.count / film_.rate} {}

    [[nodiscard]] const SourceInfo& info() const override { return info_; }
    FramePtr next() override {
        while (std::count(film_.missing.begin(), film_.missing.end(), next_) != 0) ++next_;
        if (next_ == film_.faulty) throw Error("the tape broke");
        if (next_ >= film_.count) return nullptr;
        const int number = next_++;
        return std::make_shared<Frame>(Frame{{{number, 1}}, number / film_.rate});
    }
    void seek(double time_s) override {
        next_ = std::min(static_cast<int>(time_s * film_.rate), film_.count - 1) / 10 * 10;
    }

private:
    Film film_;
    SourceInfo info_;
    int next_ = 0;
};

Aligner align(const std::vector<Film>& films) {
    std::vector<Aligner::Input> inputs;
    inputs.reserve(films.size());
    for (const Film& film : films)
        inputs.push_back({std::make_unique<Counter>(film), film.offset_s, nullptr, film.kind, film.name});
    return Aligner(std::move(inputs));
}

using Numbers = std::vector<int>;
constexpr int none = -1;

struct Moments {
    std::vector<double> times_s;
    std::vector<Numbers> cameras;
};

Moments play(Aligner& aligner) {
    Moments moments{{}, std::vector<Numbers>(aligner.frames().size())};
    while (aligner.next_time()) {
        aligner.advance();
        moments.times_s.push_back(aligner.time_s());
        for (std::size_t camera = 0; camera < moments.cameras.size(); ++camera) {
            const FramePtr& frame = aligner.frames()[camera];
            moments.cameras[camera].push_back(frame ? frame->planes.size.x : none);
        }
    }
    return moments;
}

void expect_pace(const Moments& moments, std::size_t count, double rate, double start_s = 0) {
    ASSERT_EQ(moments.times_s.size(), count);
    for (std::size_t index = 0; index < count; ++index) {
        ASSERT_NEAR(moments.times_s[index], start_s + static_cast<double>(index) / rate, 1e-9) << index;
    }
}

TEST(Aligner, EachCameraGivesItsNearestFrameAtAnyRateAndOffset) {
    for_all([] {
        const Film lead{any_between(10, 60), 40};
        Film other{any_between(0.1, 1) * lead.rate, 1, any_between(-0.5, 0.5)};
        other.count = any_int(1, std::max(static_cast<int>((39 / lead.rate - other.offset_s) * other.rate), 1));
        Aligner aligner = align({lead, other});
        const Moments moments = play(aligner);
        RC_ASSERT(moments.times_s.size() == 40U);
        for (int moment = 0; moment < 40; ++moment) {
            RC_ASSERT(moments.cameras[0][moment] == moment);
            const double at = (moment / lead.rate - other.offset_s) * other.rate;
            const int nearest = std::clamp(static_cast<int>(std::lround(at)), 0, other.count - 1);
            RC_ASSERT(moments.cameras[1][moment] == (std::abs(at - nearest) <= 0.55 ? nearest : none));
        }
    });
}

TEST(Aligner, TheFastestCameraSetsThePaceWhereverItIsListed) {
    Aligner aligner = align({{5, 3}, {30, 13}, {10, 5}});
    const Moments moments = play(aligner);
    expect_pace(moments, 13, 30);
    EXPECT_EQ(moments.cameras[2], (Numbers{0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4}));
    EXPECT_EQ(aligner.used(0), 3U);
    EXPECT_EQ(aligner.used(1), 13U);
    EXPECT_EQ(aligner.skipped(0) + aligner.skipped(1) + aligner.skipped(2), 0U);
}

TEST(Aligner, FramesBetweenMomentsAreCountedAndACloudSetsNoPace) {
    Aligner aligner = align({{.rate = 30, .count = 13, .kind = Aligner::Kind::cloud}, {10, 5}});
    EXPECT_EQ(play(aligner).cameras[0], (Numbers{0, 3, 6, 9, 12}));
    EXPECT_EQ(aligner.used(0), 5U);
    EXPECT_EQ(aligner.skipped(0), 8U);
}

TEST(Aligner, TheOrderOfTheCamerasChangesNothing) {
    for_all([] {
        std::vector<Film> films;
        for (const char* name : {"a", "b", "c", "d"}) {
            const double rate = std::array{5.0, 25.0, 29.97, 30.0, 30.0, 60.0}[any_int(0, 5)];
            films.push_back(
                {rate, any_int(1, 90), any_int(0, 1) * any_between(-1, 1), {any_int(1, 40)}, rate, -1, name});
        }
        Aligner given = align(films);
        const Moments expected = play(given);
        std::ranges::reverse(films);
        Aligner reversed = align(films);
        Moments moments = play(reversed);
        std::ranges::reverse(moments.cameras);
        RC_ASSERT(moments.times_s == expected.times_s);
        RC_ASSERT(moments.cameras == expected.cameras);
    });
}

TEST(Aligner, SlowerCamerasLoseNoFrameBeforeOrAfterTheFastests) {
    for (const double middle_rate : {25.0, 12.0}) {
        for (const double offset_s : {0.0, 1.0, 3.0}) {
            const int count = static_cast<int>(5 * middle_rate);
            Aligner aligner = align({{5, 26}, {30, 30, offset_s}, {middle_rate, count}});
            play(aligner);
            EXPECT_EQ(aligner.used(2), count) << middle_rate << ", " << offset_s;
            EXPECT_EQ(aligner.used(1), 30U);
        }
    }
}

TEST(Aligner, ACameraThatSlowsDownHandsOnTheLead) {
    Film dusk{30, 90};
    for (int frame = 30; frame < 90; ++frame) {
        if (frame % 6 != 0) dusk.missing.push_back(frame);
    }
    Aligner aligner = align({dusk, {30, 90}, {30, 90}});
    expect_pace(play(aligner), 90, 30);
}

TEST(Aligner, OneDepthCameraMakesMomentsAlone) {
    Aligner aligner = align({{30, 5}, {.rate = 30, .count = 20, .kind = Aligner::Kind::depth}});
    expect_pace(play(aligner), 20, 30);
}

TEST(Aligner, ACameraSitsOutTheMiddleOfItsGap) {
    Aligner aligner = align({{30, 10}, {30, 10, 0, {3, 4, 5, 6}}});
    EXPECT_EQ(play(aligner).cameras[1], (Numbers{0, 1, 2, 2, none, none, 7, 7, 8, 9}));
}

TEST(Aligner, TwoOtherCamerasKeepThePaceBeforeBetweenAndAfterTheFirstsFrames) {
    Aligner aligner = align({{30, 8, 0.1, {2, 3, 4, 5}}, {30, 14}, {30, 20}});
    const Moments moments = play(aligner);
    expect_pace(moments, 14, 30);
    EXPECT_EQ(moments.cameras[0], (Numbers{none, none, none, 0, 1, 1, none, none, 6, 6, 7, none, none, none}));
    EXPECT_EQ(aligner.start_s(), 0);
    EXPECT_NEAR(aligner.end_s(), 19.0 / 30, 1e-9);
}

TEST(Aligner, OneOtherCameraMakesNoMoment) {
    Aligner aligner = align({{30, 8, 0, {2, 3, 4, 5}}, {30, 20, -0.1}});
    EXPECT_EQ(play(aligner).cameras[1], (Numbers{3, 4, 9, 10}));
}

TEST(Aligner, FramesDroppedByEveryCameraDoNotSlowThePace) {
    std::vector<Film> films(4, {30, 101});
    for (int frame = 10; frame < 100; ++frame) films[frame % 4].missing.push_back(frame);
    Aligner aligner = align(films);
    expect_pace(play(aligner), 101, 30);
    for (std::size_t camera = 0; camera < 4; ++camera) EXPECT_EQ(aligner.skipped(camera), 0U);
}

TEST(Aligner, AWronglyStatedRateIsCorrectedByTheFrames) {
    for (const double stated : {1.0, 1000.0}) {
        Aligner aligner = align({{30, 30, 0, {}, stated}, {30, 30, 0.01, {}, stated}});
        const Moments moments = play(aligner);
        EXPECT_NEAR(aligner.period_s(), 1.0 / 30, 1e-9);
        EXPECT_TRUE(
            std::equal(moments.cameras[0].begin() + 6, moments.cameras[0].end(), moments.cameras[1].begin() + 6));
    }
}

TEST(Aligner, AfterASeekComeTheMomentsOfPlayingThrough) {
    for_all([] {
        const auto film = [] { return Film{any_between(20, 60), 100, any_between(-0.1, 0.1)}; };
        const std::vector<Film> films{film(), film(), film()};
        Aligner aligner = align(films);
        const Moments all = play(aligner);
        const double goal_s = any_int(0, 3) == 0 ? aligner.start_s() : any_between(0.2, 1.4);
        aligner.seek(goal_s);
        const Moments rest = play(aligner);
        const auto first =
            std::lower_bound(all.times_s.begin(), all.times_s.end(), goal_s - 1e-6) - all.times_s.begin();
        for (int moment = 0; moment < 4; ++moment) {
            RC_ASSERT(std::abs(rest.times_s.at(moment) - all.times_s.at(first + moment)) < 1e-9);
            for (int camera = 0; camera < 3; ++camera) {
                RC_ASSERT(rest.cameras[camera][moment] == all.cameras[camera][first + moment]);
            }
        }
    });
}

TEST(Aligner, ASeekPastTheFirstCamerasEndLandsOnTheOthersFrames) {
    Aligner aligner = align({{10, 3}, {10, 10}, {10, 10}});
    aligner.seek(0.53);
    expect_pace(play(aligner), 4, 10, 0.6);
    EXPECT_EQ(aligner.skipped(1), 0U);
    aligner.seek(5);
    EXPECT_FALSE(aligner.next_time());
}

TEST(Aligner, ANewOffsetHoldsFromTheNextSeek) {
    Aligner aligner = align({{10, 4}, {10, 4}});
    aligner.set_clock(1, {0.2});
    aligner.seek(0);
    EXPECT_EQ(play(aligner).cameras[1], (Numbers{none, none, 0, 1}));
}

TEST(Aligner, ASourcesFaultComesAfterItsGoodFramesAndASeekRecovers) {
    Aligner aligner = align({{.count = 30, .faulty = 5}});
    EXPECT_EQ(error_of([&] { play(aligner); }), "the tape broke");
    EXPECT_EQ(aligner.used(0), 5U);
    aligner.seek(0.5);
    expect_pace(play(aligner), 15, 30, 0.5);
}

}  // namespace
}  // namespace vs::test
