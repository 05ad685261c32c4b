// From trails to the mistake that was made, on made-up skies.
#include "calibrate/health/inquiry.hpp"

#include <algorithm>

#include <gtest/gtest.h>

#include "tests/calibrate/sky.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

using Kind = Finding::Kind;

constexpr SkyPlan right{.cameras = 3, .targets = 6, .aim_error_deg = 0, .clock_error_s = 0};

std::vector<Witness> witnesses_of(const SkyPlan& plan, unsigned seed) {
    const Sky sky(plan, seed);
    std::vector<Witness> witnesses;
    for (std::size_t index = 0; index < sky.films.size(); ++index) {
        witnesses.push_back({.camera = index,
                             .name = sky.names[index],
                             .placed = sky.given[index].camera,
                             .film = sky.films[index],
                             .target_px_s = 83});
    }
    return witnesses;
}

/// Takes each pixel (u, v), counted from the middle of the picture, to (a u + b v, c u + d v).
void move(Witness& witness, std::array<double, 4> abcd) {
    const glm::dmat2 matrix(abcd[0], abcd[2], abcd[1], abcd[3]);
    const glm::dvec2 middle(479.5, 269.5);
    for (Trail& trail : witness.film.trails) {
        for (TrailPoint& point : trail) {
            point.pixel = middle + matrix * (point.pixel - middle);
            point.raw = middle + matrix * (point.raw - middle);
            point.velocity = matrix * point.velocity;
        }
    }
}

/// One to a line, each after its camera's number or a dash.
std::string findings_of(std::vector<Witness> witnesses, bool has_tracked = false) {
    std::string text;
    for (const Finding& finding : inquire(std::move(witnesses), has_tracked, [] {}).findings)
        text += fmt::format("{}: {}\n", finding.camera ? std::to_string(*finding.camera) : "-", finding.text);
    return text;
}

testing::AssertionResult is_only(const std::string& findings, const std::string& start) {
    if (findings.starts_with(start) && std::ranges::count(findings, '\n') == 1) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "expected only \"" << start << "\", but found:\n" << findings;
}

TEST(Inquiry, NamesEachMixUpOfEachOfThreeCameras) {
    const std::vector<std::pair<std::array<double, 4>, std::string>> mix_ups{
        {{-1, 0, 0, 1}, "mirrored, left to right"},
        {{1, 0, 0, -1}, "mirrored, top to bottom"},
        {{-1, 0, 0, -1}, "upside down"},
        {{0, -1, 1, 0}, "turned a quarter clockwise"},
        {{0, 1, -1, 0}, "turned a quarter anticlockwise"},
        {{0, 1, 1, 0}, "mirrored and turned a quarter"}};
    for (unsigned seed = 0; const auto& [matrix, words] : mix_ups) {
        for (std::size_t camera = 0; camera < 3; ++camera) {
            std::vector<Witness> witnesses = witnesses_of(right, ++seed);
            move(witnesses[camera], matrix);
            EXPECT_TRUE(is_only(findings_of(witnesses), fmt::format("{}: its picture is {};", camera, words))) << seed;
        }
    }
}

TEST(Inquiry, FindsAMirroredCameraInARigThatWasAimedByCompass) {
    for (unsigned seed = 1; seed <= 3; ++seed) {
        std::vector<Witness> witnesses = witnesses_of({.cameras = 3}, seed);
        move(witnesses[0], {-1, 0, 0, 1});
        const std::string findings = findings_of(witnesses);
        EXPECT_TRUE(has_text(findings, "0: its picture is mirrored, left to right;")) << seed;
        EXPECT_TRUE(has_text(findings, "1: its aim is off by")) << seed;
    }
}

TEST(Inquiry, FindsAMistakeThatAllCamerasShare) {
    std::vector<Witness> witnesses = witnesses_of(right, 1);
    for (Witness& witness : witnesses) move(witness, {-1, 0, 0, -1});
    const std::string findings = findings_of(witnesses);
    for (const int camera : {0, 1, 2})
        EXPECT_TRUE(has_text(findings, fmt::format("{}: its picture is upside down", camera)));
}

TEST(Inquiry, NamesBothOfTwoSwappedSources) {
    for (const int cameras : {2, 3, 5}) {
        SkyPlan plan = right;
        plan.cameras = cameras;
        std::vector<Witness> witnesses = witnesses_of(plan, 4);
        std::swap(witnesses[0].film, witnesses[1].film);
        EXPECT_EQ(findings_of(witnesses),
                  "0: its source is swapped with that of camera \"cam1\"; exchange the two sources\n"
                  "1: its source is swapped with that of camera \"cam0\"; exchange the two sources\n");
    }
}

TEST(Inquiry, NamesTheCameraThatHasAnothersSource) {
    for (const int cameras : {2, 3, 4}) {
        SkyPlan plan = right;
        plan.cameras = cameras;
        std::vector<Witness> witnesses = witnesses_of(plan, 4);
        const std::size_t copy = cameras == 2 ? 1 : 0;
        witnesses[copy].film = witnesses[1 - copy].film;
        EXPECT_TRUE(is_only(findings_of(witnesses),
                            fmt::format("{}: it shows the same pictures as camera \"cam{}\";", copy, 1 - copy)));
    }
}

TEST(Inquiry, SaysWhatToAddToAClockThatIsSecondsOff) {
    SkyPlan plan = right;
    plan.seconds = 6;
    std::vector<Witness> witnesses = witnesses_of(plan, 2);
    for (Trail& trail : witnesses[2].film.trails) {
        for (TrailPoint& point : trail) point.time_s += 2.6;
    }
    EXPECT_TRUE(is_only(findings_of(witnesses), "2: its clock is off by 2.60 s; add -2.60 to its time_offset"));
}

TEST(Inquiry, BlamesNoCameraOfARightRigOrOfAnEmptySky) {
    for (unsigned seed = 1; seed <= 6; ++seed) {
        SkyPlan plan = right;
        plan.cameras = 2 + static_cast<int>(seed % 3);
        plan.insects = 8;
        EXPECT_EQ(findings_of(witnesses_of(plan, seed)), "") << seed;
        plan.targets = 0;
        EXPECT_EQ(findings_of(witnesses_of(plan, seed), true), "") << seed;
    }
}

TEST(Inquiry, InventsNoCauseForACameraThatSeesOtherTargets) {
    for (unsigned seed = 1; seed <= 4; ++seed) {
        SkyPlan plan = right;
        plan.stranger = 1;
        const Verdict verdict = inquire(witnesses_of(plan, seed), false, [] {});
        EXPECT_TRUE(verdict.findings.empty()) << verdict.findings[0].text;
        EXPECT_EQ(verdict.matched, CameraSet(0b101));
        EXPECT_GT(verdict.flights.size(), 20);
    }
}

TEST(Inquiry, DoubtsARigThatSeesTargetsButHasNeverTrackedOne) {
    SkyPlan plan = right;
    plan.cameras = 2;
    plan.stranger = 1;
    const Verdict verdict = inquire(witnesses_of(plan, 1), false, [] {});
    ASSERT_EQ(verdict.findings.size(), 1);
    EXPECT_TRUE(verdict.findings[0].kind == Kind::unmatched && !verdict.findings[0].camera);
    EXPECT_EQ(findings_of(witnesses_of(plan, 1), true), "");
}

}  // namespace
}  // namespace vs::test
