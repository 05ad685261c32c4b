// A store as a file: its guards, its limit, and what a kill or a full disk leaves.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "core/base/error.hpp"
#include "store/reviews.hpp"
#include "tests/store/flights.hpp"

namespace vs::test {
namespace {

using StoreFile = WithStore;

TEST_F(StoreFile, HasOneWriterAtATimeAlsoThroughALink) {
    create_symlink(file, folder / "link.db");
    EXPECT_FALSE(StoreWriter::open(file));
    EXPECT_FALSE(StoreWriter::open(folder / "link.db"));
    const std::uint64_t version = store.version();
    writer->write(batch_of({{1, 0, 9}}));
    EXPECT_NE(store.version(), version);
    writer.reset();
    EXPECT_EQ(StoreWriter::open(folder / "link.db")->last_id(), 1);
}

TEST_F(StoreFile, OtherFilesAndLaterFormatsAreRefusedAndLeftAsTheyAre) {
    const Path notes = folder.put("notes.db", "my notes");
    sql::Database(folder / "other.db", sql::Database::Access::create).execute("CREATE TABLE mine (a)");
    store.database().execute("PRAGMA user_version = 2");
    writer.reset();
    for (const auto& [path, words] :
         {std::pair(notes, "not a store"), {folder / "other.db", "not a store"}, {file, "format 2"}}) {
        EXPECT_TRUE(has_text(error_of([other = path] { StoreWriter::open(other); }), words));
        EXPECT_TRUE(has_text(error_of([other = path] { const TrackStore opened(other); }), words));
    }
    EXPECT_EQ(folder.get("notes.db"), "my notes");
    EXPECT_TRUE(has_text(error_of([&] { const TrackStore opened(folder / "none.db"); }), "no such file"));
}

TEST_F(StoreFile, TheLimitDropsTheOldestCropsThenObservationsAndNeverATrack) {
    writer->set_limit(1'000'000);
    const auto add = [&](int first_id, int last_id) {
        for (int id = first_id; id <= last_id; ++id) writer->write(batch_of({{id, 100 * id, 100 * id + 99}}));
    };
    add(1, 20);
    EXPECT_LE(store.database().value("PRAGMA page_count").value() * 4096, 1'000'000);
    EXPECT_EQ(store.crops(1).size(), 0U);
    EXPECT_EQ(store.crops(20).size(), 100U);
    EXPECT_EQ(store.sightings(1).size(), 100U);
    add(21, 200);
    EXPECT_EQ(store.sightings(1).size(), 0U);
    EXPECT_EQ(store.counts().tracks, 200);
    EXPECT_EQ(store.points(1).size(), 100U);
}

TEST_F(StoreFile, TracksAreFilteredAndSorted) {
    writer->write(setup_with({{"rotor", {0, 0, 30}, 1}}));
    analyse({{1, 0, 30, 9}, {2, 15, 25, 3}, {3, 50, 90, 5}});
    using Order = TrackQuery::Order;
    EXPECT_EQ(store.find({.time_s = {2.8, 6}}), (std::vector{1, 3}));
    EXPECT_EQ(store.find({.order = Order::duration, .is_descending = true}), (std::vector{3, 1, 2}));
    EXPECT_EQ(store.find({.zone = "rotor", .within_m = 9, .order = Order::nearest}), (std::vector{2, 1}));
    EXPECT_EQ(store.find({.height_m = {29, 31}, .speed = {9, 11}}).size(), 3U);
    EXPECT_TRUE(store.find({.height_m = {31, 40}}).empty() && store.find({.speed = {0, 9}}).empty() &&
                store.find({.span_m = {0.1, 1}}).empty());
    Reviews(store).judge(2, Judgement::rejected);
    EXPECT_EQ(store.find({.with_rejected = false}), (std::vector{1, 3}));
}

TEST_F(StoreFile, AnalysingAPartAgainKeepsWhatLiesAroundIt) {
    analyse({{1, 0, 99}, {2, 45, 55, 9}});
    EXPECT_FALSE(store.completeness().is_partial);
    writer->begin({.footage = {"a"}, .expected_end_s = 10, .period_s = 0.1, .from_s = 4, .to_s = 6});
    EXPECT_EQ(store.find({}), (std::vector{1, 2}));
    EXPECT_EQ(store.counts().points, 80);
    EXPECT_EQ(store.effort(), (std::vector<Effort>{{0, 4, 2, 0, true}, {6, 10, 2, 0, true}}));
    EXPECT_EQ(store.completeness().describe(), "only part of the footage was analysed: 8.00 s of 10.0 s");
}

/// Adds a track with each batch, and says so on `told` once that is written.
[[noreturn]] void write_until_stopped(const Path& file, int told) {
    try {
        const std::unique_ptr<StoreWriter> writer = StoreWriter::open(file);
        for (int id = writer->last_id() + 1;; ++id) {
            writer->write(batch_of({{id, 50 * id, 50 * id + 49}}));
            if (write(told, &id, sizeof id) < 0) _exit(2);
        }
    } catch (const Error&) {
        _exit(1);
    }
}

/// Runs that in a child, and expects a whole store with all that it was told of. Returns the child's status.
int expect_whole_after(const Path& file, const std::function<void()>& in_child,
                       const std::function<void(pid_t)>& in_parent) {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    const pid_t child = fork();
    if (child == 0) {
        in_child();
        write_until_stopped(file, ends[1]);
    }
    close(ends[1]);
    in_parent(child);
    int written = 0;
    while (read(ends[0], &written, sizeof written) > 0) continue;
    close(ends[0]);
    int status = 0;
    waitpid(child, &status, 0);
    if (written == 0 && !exists(file)) return status;

    TrackStore store(file);
    sql::Rows check = store.database().query("PRAGMA integrity_check");
    EXPECT_TRUE(check.next() && check.text() == "ok");
    const std::int64_t tracks = store.counts().tracks;
    EXPECT_GE(tracks, written);
    for (const char* table : {"point", "observation", "crop"})
        EXPECT_EQ(store.database().value(std::string("SELECT count(*) FROM ") + table), 50 * tracks) << table;
    return status;
}

TEST(StoreFaults, AKillAtAnyMomentLeavesAllThatWasWritten) {
    const Scratch folder;
    std::mt19937 random(1);
    for (int round = 0; round < 100; ++round) {
        const auto kill_it = [&](pid_t child) {
            std::this_thread::sleep_for(std::chrono::microseconds(random() % 40'000));
            kill(child, SIGKILL);
        };
        const int status = expect_whole_after(
            folder / (std::to_string(round / 4) + ".db"), [] {}, kill_it);
        ASSERT_TRUE(WIFSIGNALED(status)) << round;
    }
}

TEST(StoreFaults, ADiskThatIsFullAtAnySizeIsAnErrorThatLeavesAllThatWasWritten) {
    const Scratch folder;
    std::mt19937 random(1);
    for (int round = 0; round < 40; ++round) {
        const rlim_t bytes = random() % (round % 8 == 0 ? 6'000'000 : 600'000);
        const auto limit = [&] {
            std::signal(SIGXFSZ, SIG_IGN);
            const rlimit most{bytes, bytes};
            setrlimit(RLIMIT_FSIZE, &most);
        };
        const int status = expect_whole_after(folder / (std::to_string(round) + ".db"), limit, [](pid_t) {});
        ASSERT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 1) << bytes;
    }
}

}  // namespace
}  // namespace vs::test
