// Recorded footage on its way into a store, and out again.
#include <fmt/format.h>

#include "bench/store/store_bench.hpp"
#include "core/base/error.hpp"
#include "core/stages/inspect.hpp"
#include "cpu/backend.hpp"
#include "engine/keeping/analysis.hpp"
#include "engine/keeping/archive.hpp"
#include "engine/keeping/evidence_log.hpp"
#include "engine/keeping/player_store.hpp"
#include "engine/keeping/seam.hpp"
#include "engine/load_scene.hpp"
#include "engine/seek.hpp"
#include "io/video/sources.hpp"
#include "store/reviews.hpp"
#include "tests/store/flights.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/places.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scenes/scenes.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

/// Gives a video's frames as if they were in the backend's memory, as on the CPU they are.
class DeviceVideo final : public Source {
public:
    explicit DeviceVideo(const Path& file) : video_(open_video(file, {})) {}

    [[nodiscard]] const SourceInfo& info() const override { return video_->info(); }
    FramePtr next() override {
        FramePtr frame = video_->next();
        if (frame) std::const_pointer_cast<Frame>(frame)->on_device = true;
        return frame;
    }
    void seek(double time_s) override { video_->seek(time_s); }

private:
    std::unique_ptr<Source> video_;
};

/// Cuts out pictures only for the thread that made it.
class FailsKeeper final : public Relay, InspectKernels {
public:
    explicit FailsKeeper(Backend& inner) : Relay(inner) { replace(&Kernels::inspect, *this); }

private:
    const std::uint8_t* gather(std::span<const RowsCopy> copies, std::size_t bytes, Buffer& room) override {
        if (std::this_thread::get_id() != thread_) throw Error("no memory is left");
        return inner().inspect().gather(copies, bytes, room);
    }
    void read(const Inspected& camera, const PixelLattice& lattice, PixelReading* readings) override {
        inner().inspect().read(camera, lattice, readings);
    }
    void tally(const TallyJob& job) override { inner().inspect().tally(job); }
    void paint(const PaneJob& job) override { inner().inspect().paint(job); }

    std::thread::id thread_ = std::this_thread::get_id();
};

/// Three cameras give points for 60 s. A flight of 12 s starts every 10 s, and passes the zone at its middle.
class Keeping : public testing::Test {
protected:
    Keeping() {
        std::string text =
            "format = 2\n[site]\norigin = [52.123456789012, 9, 60]\n"
            "[[zone]]\nname = '=rotor, \"A\"'\ncenter = [0, 0, 30]\nradius = 6\n";
        for (const auto& [name, place] : {std::pair("a", "0, -60"), {"b", "55, 30"}, {"c", "-55, 30"}}) {
            text += fmt::format(
                "[[camera]]\nsource = '{}.csv'\nframe_rate = 10\nposition = [{}, 2]\nlook_at = [0, 0, 30]\n"
                "resolution = [640, 480]\nfov = 60\n",
                name, place);
        }
        for (const SceneCamera& one : read_scene(folder.put("scene.toml", text)).cameras) {
            const Camera camera{one.pose, make_lens(one.calibration, {640, 480})};
            std::string rows = "frame,u,v\n";
            for (int frame = 0; frame < 600; ++frame) {
                for (int flight = std::max(frame - 20, 0) / 100; flight <= frame / 100; ++flight) {
                    const glm::dvec3 way{std::cos(flight), std::sin(flight), 0};
                    const glm::vec2 pixel =
                        camera.project(glm::dvec3(0, 0, 30) + way * (0.3 * (frame - 100 * flight - 60))).value();
                    rows += fmt::format("{},{},{}\n", frame, pixel.x, pixel.y);
                }
            }
            folder.put(one.source[0], rows);
        }
    }

    [[nodiscard]] Outcome process(Words words) const {
        words.insert(words.begin(), {"process", scene, "--backend", "cpu", "--store", file});
        return run_voxelscope(words);
    }
    [[nodiscard]] Analysis::Status analyse(const Words& overrides = {}) const {
        const Analysis analysis(load_scene(scene, overrides), {"cpu"}, std::nullopt);
        eventually([&] { return !analysis.status().is_running; });
        return analysis.status();
    }

    Scratch folder;
    Path scene = folder / "scene.toml", file = folder / "scene.db";
};

TEST_F(Keeping, ExportWritesTheBytesOfProcessAndBothSayIfTheyArePartial) {
    for (const Words& part : {Words{"--from", "25", "--duration", "20"}, Words{}}) {
        Words words = part;
        for (const char* name : {"a.kml", "t.csv", "a.geojson"}) words.insert(words.end(), {"--tracks", folder / name});
        const Outcome processed = process(words);
        const Outcome exported =
            run_voxelscope({"export", file, "-o", "-", "-o", folder / "b.kml", "-o", folder / "b.geojson"});
        for (const Outcome& outcome : {processed, exported}) {
            ASSERT_EQ(outcome.status, 0) << outcome;
            EXPECT_EQ(has_text(outcome.err, "only part of the footage was analysed: 20.0 s of "), !part.empty())
                << outcome;
            EXPECT_TRUE(has_text(outcome.err, part.empty() ? "6 tracks" : "3 tracks"));
        }
        EXPECT_EQ(exported.out, folder.get("t.csv"));
        EXPECT_TRUE(has_text(exported.out, part.empty() ? "height\n0.000000,1," : "height\n25.000000,"));
        EXPECT_EQ(folder.get("a.kml"), folder.get("b.kml"));
        EXPECT_EQ(folder.get("a.geojson"), folder.get("b.geojson"));
    }
    EXPECT_TRUE(has_text(process({"--from", "70"}).err, "is after the footage"));
}

TEST_F(Keeping, ExportLeavesOutTheRejectedAndKeepsTextAsText) {
    ASSERT_EQ(process({}).status, 0);
    TrackStore store(file);
    Reviews(store).judge(1, Judgement::rejected);
    Reviews(store).label(2, "=1+1");
    Reviews(store).annotate(2, "a \"b\",\nc");
    const Outcome outcome = run_voxelscope({"export", file, "--summary", "-", "--events", folder / "events.csv"});
    EXPECT_TRUE(has_text(outcome.err, "5 tracks, and 1 rejected left out"));
    EXPECT_TRUE(has_text(outcome.out, "note,\"nearest_=rotor, \"\"A\"\"\"\n2,"));
    EXPECT_TRUE(has_text(outcome.out, ",,\"'=1+1\",\"a \"\"b\"\",\nc\",0.0000\n"));
    EXPECT_TRUE(has_text(folder.get("events.csv"), ",2,\"'=rotor, \"\"A\"\"\",enter\n"));
    EXPECT_NEAR(store.events(2).at(0).time_s, 14, 0.02);
    EXPECT_EQ(store.sightings(2).size(), 3 * store.points(2).size());
    EXPECT_TRUE(has_text(run_voxelscope({"export", file, "-o", folder / "a.csv"}).err, "it is a source"));

    const Path other = source_folder() / "tests/compat/0.1.0/site";
    EXPECT_TRUE(
        has_text(run_voxelscope({"process", other, "--store", file}).err, "it holds the results of other footage"));
}

TEST(Evidence, ACrowdTakesTurnsForItsSpotsAndIsCroppedInTheNearestCameras) {
    constexpr int cameras = 40, tracks = 150, moments = 4;
    static const std::vector<std::uint8_t> grey(std::size_t{640} * 480);
    const auto frame = std::make_shared<Frame>(Frame{{{640, 480}, 1, grey.data(), 640}});
    Moment moment;
    moment.rig = RigState(cameras);
    for (int id = 1; id <= tracks; ++id) {
        const int row = id / 15;
        const glm::dvec3 place(4 * (id % 15 - 7), 0, 4 * (row - 5));
        moment.tracks.push_back({{0, id, place, {}, CameraSet::below(cameras)}, 9U + id, 0, true, true});
    }
    std::vector<Observation> spots;
    for (std::uint8_t camera = 0; camera < cameras; ++camera) {
        Camera& placed = moment.rig.cameras[camera];
        placed = {{{0, camera - 150, 0}, rotation_towards({0, 1, 0})}, make_lens({.fov_deg = 60}, {640, 480})};
        for (const TrackState& track : moment.tracks)
            spots.push_back({.pixel = placed.project(track.point.position).value(), .camera = camera});
    }
    moment.observations = spots;
    EvidenceLog log;
    Batch batch;
    for (int number = 0; number < moments; ++number) {
        moment.time_s = number;
        for (TrackState& track : moment.tracks) track.point.time_s = number;
        log.add(moment, std::vector<FramePtr>(cameras, frame), *cpu::make_backend());
        for (const TrackState& track : moment.tracks) log.give(track.point, track.point.id, batch);
        log.collect(batch);
        log.forget_until(number);
    }
    for (const TrackState& track : moment.tracks)
        EXPECT_EQ(std::ranges::count(batch.sightings, track.point.id, &StoredSpot::id), cameras * moments / 2);
    for (const auto& [id, time_s, spot] : batch.sightings)
        ASSERT_EQ(spot.pixel, moment.observations[spot.camera * tracks + id - 1].pixel);
    EXPECT_EQ(batch.crops.size(), 24U * 12 * moments);
    EXPECT_EQ(std::ranges::min(batch.crops, {}, &Crop::camera).camera, cameras - 12);
}

TEST_F(Keeping, AnAnalysisResumesWithTheTracksThatCrossAndANewOneKeepsTheReviews) {
    ASSERT_EQ(process({"--duration", "31"}).status, 0);
    TrackStore store(file);
    Reviews(store).label(3, "bat");
    for (const Words& overrides : {Words{}, Words{"camera.cam1.time_offset=0.004"}}) {
        const Analysis::Status status = analyse(overrides);
        EXPECT_EQ(std::tuple(status.fault, status.share, status.store), std::tuple(std::string(), 1.0, file));
        EXPECT_FALSE(store.completeness().is_partial);
        EXPECT_EQ(store.find({}), (std::vector{1, 2, 3, 4, 5, 6}));
        EXPECT_EQ(store.counts().points, 5 * 120 + 100);
        EXPECT_EQ(store.find({.label = "bat"}), std::vector{3});
        EXPECT_EQ(store.effort().size(), 1U);
        // Resuming adds a scene, and starting anew replaces both.
        EXPECT_EQ(store.database().value("SELECT count(*) FROM scene"), overrides.empty() ? 2 : 1);
    }
}

TEST_F(Keeping, AFileThatHasTakenAnothersPlaceIsAnalysedAnew) {
    ASSERT_EQ(analyse().share, 1);
    TrackStore store(file);
    Reviews(store).judge(6, Judgement::rejected);
    EXPECT_NEAR(store.track(6).value().cameras, 3, 0.1);
    const std::string rows = folder.get("c.csv");
    folder.put("c.csv", rows.substr(0, rows.find("\n540,") + 1));
    ASSERT_EQ(analyse().share, 1);
    EXPECT_LT(store.track(6).value().cameras, 2.6);
    EXPECT_EQ(store.counts().rejected, 1);

    ASSERT_EQ(process({"--frames", "50"}).status, 0);
    EXPECT_TRUE(has_text(run_voxelscope({"export", file, "-o", "-"}).err, ", and 1 review is not in force until"));
}

TEST_F(Keeping, AnArchiveTakesStretchesInAnyOrderKeepsThoseThatWaitAndSharesTheStoreWithAnAnalysis) {
    std::string warnings;
    const Archive::Options options{12, false, [&](const std::string& text) { warnings += text; }};
    const auto work = [&](Archive& archive, Stretch stretch) {
        const Path part = folder / fmt::format("part-{}.db", stretch.from_s);
        analyse_stretch(load_scene(scene), archive.signature(), stretch, part,
                        {{"cpu"}, 1, options.warn, [](double) {}});
        archive.take(stretch, read_file(part, SIZE_MAX));
    };
    const auto starts = [](Archive& archive) {
        std::vector<long> all;
        for (const Stretch& stretch : archive.missing()) all.push_back(std::lround(stretch.from_s));
        return all;
    };
    ASSERT_EQ(process({"--duration", "5"}).status, 0);
    TrackStore store(file);
    Reviews(store).label(1, "bat");
    {
        Archive archive(load_scene(scene), file, options);
        ASSERT_EQ(starts(archive), (std::vector<long>{5, 12, 24, 36, 48}));
        const std::vector<Stretch> all = archive.missing();
        for (const std::size_t index : {4, 2, 3}) work(archive, all[index]);
        EXPECT_NEAR(store.completeness().analysed_s, 5, 1e-6);
    }
    for (const auto& entry : std::filesystem::directory_iterator(folder / "scene.db-parts")) {
        if (has_text(entry.path().filename().string(), "_inf")) resize_file(entry.path(), 40'000);
    }
    // Meanwhile another analysis gets into the first of those that wait.
    ASSERT_EQ(process({"--duration", "31"}).status, 0);
    Archive archive(load_scene(scene), file, options);
    EXPECT_TRUE(has_text(warnings, "that stretch is analysed again"));
    ASSERT_EQ(starts(archive), std::vector<long>{48});
    work(archive, archive.missing()[0]);

    EXPECT_FALSE(store.completeness().is_partial || exists(folder / "scene.db-parts"));
    EXPECT_EQ(store.find({}), (std::vector{1, 2, 3, 4, 5, 6}));
    EXPECT_EQ(store.counts().points, 5 * 120 + 100);
    EXPECT_EQ(store.find({.label = "bat"}), std::vector{1});
    EXPECT_EQ(store.effort().size(), 1U);
    EXPECT_EQ(store.sightings(5).size(), 3 * store.points(5).size());
    ASSERT_EQ(store.events(5).size(), 2U) << "it leaves the zone at a cut";
    EXPECT_NEAR(store.events(5)[1].time_s, 48, 0.02);
}

TEST_F(WithStore, ASeamTellsNeighboursApartAndBridgesATrackThatTheNewRunFindsOnlyAfterIt) {
    analyse({{1, 0, 49, 0}, {2, 0, 49, 0.8}, {3, 40, 49, 20}, {4, 0, 30, 40}});
    Seam seam(store, 4.95, 4);
    // 9 is new, and is beside 7, which is not seen at the last moment.
    for (const StoredPoint& row : batch_of({{8, 20, 49, 0.01}, {7, 20, 48, 0.79}, {9, 45, 49, 1.5}}).points)
        seam.compare(row.point);
    std::vector<int> ids;
    for (const StoredPoint& row :
         batch_of({{9, 50, 50, 1.5}, {8, 50, 50, 0}, {7, 50, 50, 0.8}, {5, 51, 51, 20}, {6, 51, 51, 40}}).points)
        ids.push_back(seam.stored_id(row.point));
    EXPECT_EQ(ids, (std::vector{5, 1, 2, 3, 6}));
}

TEST_F(Keeping, PlayingKeepsTracksUntilAJumpButReplacesNoAnalysisThatWasAskedFor) {
    const std::unique_ptr<Backend> backend = backend_named("cpu");
    const auto play = [&](double until_s, const Words& overrides) {
        Engine engine(load_scene(scene, overrides), *backend, {.task = Task::watch, .needs_volume = false});
        PlayerStore kept(std::nullopt, [](const std::string& text) { ADD_FAILURE() << text; });
        kept.take_over(engine, nullptr, false);
        engine.step(Pass::preview);
        kept.play_from_start(engine);
        while (engine.step()->time_s < until_s - 0.01) continue;
        seek(engine, 50);
        engine.step();
        kept.finish(engine);
        return TrackStore(file).completeness().analysed_s;
    };
    EXPECT_NEAR(play(15, {}), 15.1, 1e-6);
    EXPECT_NEAR(play(5, {}), 15.1, 1e-6);
    EXPECT_NEAR(play(25, {}), 25.1, 1e-6);
    EXPECT_EQ(TrackStore(file).counts().points, 120 + 120 + 51);
    EXPECT_NEAR(play(5, {"targets.patience=9"}), 5.1, 1e-6);
    EXPECT_EQ(analyse().fault, "");
    EXPECT_NEAR(play(5, {"targets.patience=9"}), 60, 1e-6);
}

TEST_F(Keeping, CropsShowTheBallInTheirMiddle) {
    scene = source_folder() / "tests/compat/0.1.0/site";
    ASSERT_EQ(process({}).status, 0);
    const std::vector<Crop> crops = TrackStore(file).crops(1);
    EXPECT_GE(crops.size(), 2U * 32);
    for (const Crop& crop : crops) EXPECT_GT(std::abs(crop.pixels[16 * 32 + 16] - crop.pixels[0]), 128) << crop.time_s;
}

TEST_F(Keeping, ABackendThatCannotCropCostsNoRow) {
    const Path site = source_folder() / "tests/compat/0.1.0/site";
    std::vector<std::string> warnings;
    const auto keep = [&](Backend& backend, const Path& store) {
        const Scene filmed = load_scene(site, {});
        const auto open = [&](std::size_t camera, const std::shared_ptr<Inlet>& /*inlet*/) {
            return std::make_unique<DeviceVideo>(site / filmed.cameras[camera].source[0]);
        };
        Engine engine(filmed, backend, {.make_source = open, .needs_volume = false});
        Keeper keeper(StoreWriter::open(store), [&](const std::string& text) { warnings.push_back(text); });
        keeper.start_anew(engine, true);
        while (engine.step()) continue;
        keeper.finish(engine);
        return std::pair(TrackStore(store).counts().points, TrackStore(store).crops(1).size());
    };
    const std::unique_ptr<Backend> backend = backend_named("cpu");
    const auto [points, crops] = keep(*backend, file);
    ASSERT_GT(crops, 0U);
    FailsKeeper failing(*backend);
    EXPECT_EQ(keep(failing, folder / "other.db"), std::pair(points, std::size_t{0}));
    ASSERT_EQ(warnings.size(), 1U);
    EXPECT_TRUE(has_text(warnings[0], "other.db lacks some pictures of its tracks: no memory is left"));
}

TEST_F(Keeping, TheEvidenceOfAFlockIsNotDroppedThoughItComesAtOnce) {
    const std::unique_ptr<StoreWriter> writer = StoreWriter::open(file);
    WriteQueue queue(*writer, false, {});
    Batch batch;
    batch.crops.resize(25'000, {1});
    queue.push(batch);
    queue.finish();
    EXPECT_EQ(writer->store().crops(1).size(), 25'000U);
}

TEST_F(Keeping, TheBenchmarksFindTheirAnswers) {
    int figures = 0;
    bench::make_store(file, 200);
    bench::measure_store(file, 200, [&](const bench::Figure&) { ++figures; });
    bench::measure_long_run(*backend_named("cpu"), folder / "long.db", 1, [&](const bench::Figure&) { ++figures; });
    EXPECT_EQ(figures, 20);
}

using Cropping = OnEachBackend;
VS_ON_EACH_BACKEND(Cropping);

TEST_P(Cropping, StretchesADeepPictureAndRepeatsItsEdgeAlsoFromTheBackendsMemory) {
    std::vector<std::uint16_t> codes(std::size_t{48} * 40, 600);
    codes.back() = 610;
    const Planes planes{{48, 40}, 2, reinterpret_cast<const std::uint8_t*>(codes.data()), 96};
    Buffer memory;
    Frame frame{backend().upload(planes, memory), 0, true};
    frame.planes.levels = {0, 1020, 0, 1020};
    Cutouts cutouts;
    Crop crop = order_crop(cutouts, frame, {47, 39}, 1);
    cutouts.fetch(backend());
    fill_crop(cutouts, frame, crop);
    EXPECT_EQ(std::tuple(crop.corner.x, crop.corner.y, crop.low, crop.high), std::tuple(31, 23, 150.0F, 152.5F));
    for (std::size_t at = 0; at < crop.pixels.size(); ++at)
        ASSERT_EQ(crop.pixels[at], at / 32 >= 16 && at % 32 >= 16 ? 255 : 0) << at;
}

}  // namespace
}  // namespace vs::test
