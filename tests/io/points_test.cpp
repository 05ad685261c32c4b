// A camera whose source is a table of points.
#include <map>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/backend/inlet.hpp"
#include "engine/sources/open_source.hpp"
#include "engine/timing/aligner.hpp"
#include "io/csv/text_parts.hpp"
#include "io/points/dots.hpp"
#include "io/points/point_table.hpp"
#include "scene/diff.hpp"
#include "tests/support/property.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Numbers = std::vector<double>;

std::span<const Observation> points_of(const FramePtr& frame) {
    if (!frame || !frame->points) throw std::logic_error("no frame with points");
    return *frame->points;
}

class Points : public testing::Test {
protected:
    static constexpr const char* usual_lens = "fov = 60\nresolution = [64, 48]";

    Scene scene_of(const std::string& keys, const std::string& lens = usual_lens) {
        return parse_scene(
            fmt::format("[[camera]]\nname = 'a'\nsource = 'a.csv'\nposition = [0, 0, 0]\ntilt = 0\n{}\n{}\n", keys,
                        lens),
            folder / "scene.toml");
    }
    std::unique_ptr<Source> open(const std::string& table, const std::string& keys = "",
                                 const std::string& lens = usual_lens, const std::shared_ptr<Inlet>& inlet = nullptr) {
        folder.put("a.csv", table);
        const Scene scene = scene_of(keys, lens);
        return open_source(
            scene, scene.cameras[0], [this](const std::string& line) { warnings += line + '\n'; }, inlet);
    }
    /// Plays it to the end, into `times_s` and `counts`.
    void play(const std::string& table, const std::string& keys = "") {
        const std::unique_ptr<Source> source = open(table, keys);
        info = source->info();
        times_s.clear();
        counts.clear();
        while (const FramePtr frame = source->next()) {
            times_s.push_back(frame->time_s);
            counts.push_back(points_of(frame).size());
        }
    }
    std::string fault_of(const std::string& table, const std::string& keys = "") {
        return error_of([&] { open(table, keys); });
    }
    static auto are_times(const Numbers& wanted_s) { return Pointwise(DoubleNear(1e-9), wanted_s); }

    Scratch folder;
    std::string warnings;
    SourceInfo info;
    Numbers times_s;
    std::vector<std::size_t> counts;
};

TEST_F(Points, FramesCountFromZeroAndThoseWithoutRowsAreEmpty) {
    play("id,frame,time,u,v\nx,5,9,1,2\ny,2,9,3,4\nz,5.0,9,5,6\n", "frame_rate = 10");
    EXPECT_THAT(times_s, are_times({0, 0.1, 0.2, 0.3, 0.4, 0.5}));
    EXPECT_THAT(counts, ElementsAre(0, 0, 1, 0, 0, 2));
    EXPECT_DOUBLE_EQ(info.duration_s, 0.6);
    EXPECT_EQ(warnings, "");
}

TEST_F(Points, UnevenTimesAreKeptAndTheirGapsFilledAtTheEvidentRate) {
    play("time,u,v\n0.2,1,2\n0.29,1,2\n0.4,1,2\n0.73,1,2\n");
    EXPECT_THAT(times_s, are_times({0, 0.1, 0.2, 0.29, 0.4, 0.51, 0.62, 0.73}));
    play("Time (ms),u,v\n100,1,2\n300,1,2\n", "frame_rate = 20");
    EXPECT_THAT(counts, ElementsAre(0, 0, 1, 0, 0, 0, 1));
    play("frame,time,u,v\n4,0.16,1,2\n8,0.32,1,2\n");
    EXPECT_THAT(counts, ElementsAre(0, 0, 0, 0, 1, 0, 0, 0, 1));
    EXPECT_NEAR(info.frame_rate, 25, 1e-9);
}

TEST_F(Points, ATableWithEveryFrameGetsNoMore) {
    play("time,u,v,every_frame,utc\n2,,,1,1970-01-01T00:01:02Z\n2.1,3,4,1\n2.2,,,1\n7,5,6,1\n");
    EXPECT_THAT(times_s, are_times({2, 2.1, 2.2, 7}));
    EXPECT_THAT(counts, ElementsAre(0, 1, 0, 1));
    EXPECT_EQ(info.start_s, 2);
    EXPECT_EQ(info.utc_zero_s, 60);
}

TEST_F(Points, TimestampsGiveEachFrameItsTime) {
    folder.put("a.pts", "time_ms\n500\n540\n700\n740\n");
    play("frame,u,v\n2,3,4\n", "timestamps = 'a.pts'");
    EXPECT_THAT(times_s, are_times({0, 0.04, 0.2, 0.24}));
    EXPECT_THAT(counts, ElementsAre(0, 0, 1, 0));
    EXPECT_TRUE(has_text(fault_of("frame,u,v\n4,3,4\n", "timestamps = 'a.pts'"), "a.csv:2: frame 4 has no time"));
    EXPECT_TRUE(has_text(fault_of("time,u,v\n0,3,4\n", "timestamps = 'a.pts'"), "no column frame"));
}

TEST_F(Points, MissingCellsAndPointsOutsideAreLeftOut) {
    play("frame,u,v\n0,NaN,nan\n1,63.4,47.4\n1,63.5,2\n1,-1,2\n2,5\n,,\n3,NA,\n", "frame_rate = 1");
    EXPECT_THAT(counts, ElementsAre(0, 1, 0, 0));
    EXPECT_TRUE(has_text(warnings, "a.csv:4: 2 of 3 points lie outside the picture of 64 x 48"));
    EXPECT_TRUE(has_text(warnings, "only one of u and v are left out: 1"));
    play("time,u,v\n0,0.5,0.25\n1,0.6,0.25\n");
    EXPECT_TRUE(has_text(warnings, "not shares of the picture"));
}

TEST_F(Points, AnEmptyFileIsACameraThatSawNothing) {
    for (const char* table : {"", "\xEF\xBB\xBF\r\n", "time,u,v\n"}) {
        warnings.clear();
        play(table);
        EXPECT_THAT(counts, ElementsAre(0));
        EXPECT_TRUE(has_text(warnings, "a.csv has no points"));
    }
}

TEST_F(Points, APointHasWhatItsRowStatesOrElseTheDefaults) {
    const FramePtr frame =
        open(
            "time;u;v;cov_uu;cov_uv;cov_vv;radius_px;contrast;shade;shape_uu;shape_uv;shape_vv;is_part\r\n"
            "0;1,5;2;3;-1;4;5;6;-7;8;9;10;TRUE\r\n0;20;30\r\n")
            ->next();
    const std::span<const Observation> points = points_of(frame);
    ASSERT_EQ(points.size(), 2U);
    const auto values = [](const Observation& one) {
        return std::tuple(one.pixel, one.covariance, one.radius_px, one.contrast, one.shade, one.shape, one.is_part);
    };
    EXPECT_EQ(values(points[0]), values({0, {1.5, 2}, {3, -1, 4}, 5, 6, -7, {8, 9, 10}, true}));
    EXPECT_EQ(values(points[1]), values({0, {20, 30}, {0.25, 0, 0.25}, 1, 1}));
}

TEST_F(Points, FaultsNameTheLineAndTheCause) {
    const std::map<std::string, std::string> faults{
        {"frame,x,y\n1,2,3\n", "no row names the columns u, v"},
        {"u,v\n1,2\n", "neither a column frame nor a column time"},
        {"frame,u,v\n1,2,3\n", "set frame_rate or timestamps"},
        {"time,u,v\n0,2,3\n,2,3\n", "a.csv:3: time is \"\""},
        {"time,u,v\n0,inf,3\n", "a.csv:2: u is \"inf\""},
        {"time (h),u,v\n0,2,3\n", "the unit \"h\""},
        {"time,u,v\n1700000000,2,3\n", "times count from frame 0"},
        {"time,u,v\n0,2,3\n0.000001,2,3\n9000,2,3\n", "over 1e+09 frames"},
        {"time,u,v,cov_uv\n0,2,3,1\n", "a.csv:2: cov_uu, cov_uv and cov_vv are no covariance"}};
    for (const auto& [table, cause] : faults) EXPECT_TRUE(has_text(fault_of(table), cause));
    for (const char* table : {"frame,u,v\n1.5,2,3\n", "frame,u,v\n-1,2,3\n"})
        EXPECT_TRUE(has_text(fault_of(table, "frame_rate = 1"), "must be a whole number"));
}

TEST_F(Points, OnlyIntrinsicsCanDoWithoutAResolution) {
    const std::string table = "time,u,v\n0,70.2,3\n0,900,3\n";
    EXPECT_TRUE(has_text(error_of([&] { open(table, "", "fov = 60"); }), "give the camera a resolution"));
    EXPECT_EQ(open(table, "", "intrinsics = [50, 50, 31.5, 23.5]")->info().size, glm::ivec2(71, 48));
    EXPECT_EQ(diff(scene_of(""), scene_of("", "fov = 60\nresolution = [128, 96]")).cost, Cost::reopen);
}

TEST_F(Points, TheHeaderTellsPointsFromLandmarksAndWhetherARateIsNeeded) {
    const Scene scene = scene_of("");
    folder.put("a.csv", "frame,u,v\n");
    EXPECT_TRUE(needs_frame_rate(scene, scene.cameras[0]));
    folder.put("a.csv", "frame,time,u,v\n");
    EXPECT_FALSE(needs_frame_rate(scene, scene.cameras[0]));
    EXPECT_EQ(point_timing_of(folder.put("b.csv", "camera,frame,u,v,x,y,z\n")), PointTiming::none);
}

TEST_F(Points, APictureShowsItsOwnDotsAndNoEarlierOnes) {
    const std::unique_ptr<Source> source = open("time,u,v\n0,-0.5,47.4\n1,10.4,20.6\n2,,\n");
    using Lit = std::vector<std::pair<int, int>>;
    const auto lit = [&] {
        const FramePtr frame = source->next();
        Lit pixels;
        for (int at = 0; at < 64 * 48; ++at) {
            if (frame->planes.luma[at] == 255) pixels.emplace_back(at % 64, at / 64);
        }
        return pixels;
    };
    EXPECT_EQ(lit(), (Lit{{0, 46}, {1, 46}, {0, 47}, {1, 47}}));
    EXPECT_EQ(lit(), (Lit{{9, 20}, {10, 20}, {11, 20}, {9, 21}, {10, 21}, {11, 21}, {9, 22}, {10, 22}, {11, 22}}));
    EXPECT_EQ(lit(), Lit());
}

TEST(Dots, FramesThatAreNotDrawnHaveTheirPointsAndNoPicture) {
    Dots dots;
    const std::array points{plain_point({3, 2})};
    for (const bool draws : {true, false, true}) {
        dots.draws = draws;
        const FramePtr frame = dots.frame_of(points, {8, 4});
        EXPECT_TRUE(frame->planes.size == glm::ivec2(8, 4) && frame->points.value()[0].pixel == points[0].pixel);
        ASSERT_EQ(frame->planes.luma != nullptr, draws);
        EXPECT_TRUE(!draws || (!frame->on_device && std::count(frame->planes.luma, frame->planes.luma + 32, 255) == 9));
    }
}

TEST_F(Points, ASeekGoesOnFromTheLastFrameAtOrBeforeItsGoal) {
    for_all([&] {
        std::string table = any_int(0, 1) == 0 ? "frame,u,v\n" : "frame,u,v,every_frame\n";
        for (int rows = any_int(1, 6); rows > 0; --rows) table += fmt::format("{},5,5\n", any_int(0, 20));
        play(table, "frame_rate = 4");
        const double goal_s = any_int(-4, 48) / 8.0;
        const std::unique_ptr<Source> source = open(table, "frame_rate = 4");
        source->next();
        source->seek(goal_s);
        auto at = static_cast<std::size_t>(std::ranges::upper_bound(times_s, goal_s) - times_s.begin());
        for (at -= at > 0 ? 1 : 0; at < times_s.size(); ++at) {
            const FramePtr frame = source->next();
            RC_ASSERT(points_of(frame).size() == counts[at] && frame->time_s == times_s[at]);
        }
        RC_ASSERT(source->next() == nullptr);
    });
}

TEST_F(Points, ALongFileInAnyOrderLosesNoRowBetweenItsParts) {
    constexpr int frames = 1000, each = 100;
    std::vector<int> rows;
    while (rows.size() < std::size_t{frames} * each) rows.push_back(static_cast<int>(rows.size()));
    std::ranges::shuffle(rows, std::mt19937(1));
    std::string table = "frame,note,u,v\r\n";
    for (const int row : rows)
        table += fmt::format("{},\"a\r\nb\",{},{}\r\n", row / each, row % each * 0.5, row / each % 40);
    ASSERT_GT(table.size(), 4 * TextParts::part_bytes);
    const std::unique_ptr<Source> source = open(table, "frame_rate = 30");
    for (int frame = 0; frame < frames; ++frame) {
        const FramePtr next = source->next();
        glm::vec2 sum(0);
        for (const Observation& point : points_of(next)) sum += point.pixel;
        ASSERT_EQ(sum, glm::vec2(0.25 * each * (each - 1), each * (frame % 40))) << frame;
    }
    EXPECT_TRUE(has_text(fault_of(table + "0,,x,1\n", "frame_rate = 30"), "a.csv:200002: u is \"x\""));
}

/// As a GPU's does, it would give a copy that owns the pixels alone.
class CopyingInlet final : public Inlet {
public:
    std::shared_ptr<Frame> admit(const Frame& frame) override { return std::make_shared<Frame>(frame); }
    std::shared_ptr<Frame> admit(const DecodedPicture& /*picture*/) override { return nullptr; }
    Buffer allocate_pinned(std::size_t /*bytes*/) override { return {}; }
    [[nodiscard]] Handles handles() const override { return {}; }
};

TEST_F(Points, TheyReachTheirMomentsAndNeverPassForAFrozenPicture) {
    // The first camera sees a point at rest, and ends early. The others see nothing for long.
    std::string resting = "frame,u,v\n";
    for (int frame = 0; frame < 40; ++frame) resting += fmt::format("{},5,{}\n", frame, 5 + frame / 128.0);
    std::vector<Aligner::Input> inputs;
    for (const std::string& table : {resting, std::string("frame,u,v\n99,7,8\n"), std::string("frame,u,v\n99,7,8\n")})
        inputs.push_back({open(table, "frame_rate = 25", usual_lens, std::make_shared<CopyingInlet>())});
    Aligner aligner(std::move(inputs));
    std::vector<FramePtr> kept;
    while (aligner.next_time()) {
        aligner.advance();
        aligner.leave_out_frozen(Numbers(3, 500));
        ASSERT_NEAR(aligner.time_s(), static_cast<double>(kept.size()) / 25, 1e-9);
        EXPECT_THAT(Numbers(aligner.lags_s().begin(), aligner.lags_s().end()), are_times({0, 0, 0}));
        EXPECT_EQ(points_of(aligner.frames()[1]).size(), kept.size() == 99 ? 1U : 0U);
        kept.push_back(aligner.frames()[0]);
    }
    ASSERT_EQ(kept.size(), 100U);
    for (std::size_t frame = 0; frame < 40; ++frame)
        EXPECT_EQ(points_of(kept[frame])[0].pixel.y, 5 + static_cast<double>(frame) / 128);
    EXPECT_EQ(kept[40], nullptr);
}

}  // namespace
}  // namespace vs::test
