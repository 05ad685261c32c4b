// No command loses what a person may have filmed or written, or writes one format under the name of another.
#include "io/export/outputs.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "io/export/png.hpp"
#include "tests/app/small_scene.hpp"

namespace vs::test {
namespace {

class Outputs : public SmallScene {
protected:
    Outcome process(const std::string& option, const std::string& name) {
        return run_voxelscope({"process", scene, "--set", "site.origin=47,8,400", option, folder / name});
    }
    [[nodiscard]] bool has(const std::string& name) const { return exists(folder / name); }
};

TEST_F(Outputs, ResultsReplaceTheirOwnKindAndKeepAnythingElse) {
    let_the_ball_fly();
    const std::vector<std::pair<std::string, std::string>> results{{"--tracks", ".csv"},     {"--tracks", ".kml"},
                                                                   {"--tracks", ".geojson"}, {"--detections", ".txt"},
                                                                   {"--volume", ".npy"},     {"--volume", ".nrrd"}};
    for (const auto& [option, extension] : results) {
        SCOPED_TRACE(extension);
        folder.put("a" + extension, "time,notes\n1,a heron\n");
        EXPECT_TRUE(has_text(process(option, "a" + extension).err, "is kept as"));
        EXPECT_EQ(folder.get("a.1" + extension), "time,notes\n1,a heron\n");
        const std::string whole = folder.get("a" + extension);
        EXPECT_TRUE(ends(run_voxelscope({"process", scene, "--set", "site.origin=47,8,400", "--frames", "15", option,
                                         folder / ("a" + extension)}),
                         0));
        EXPECT_NE(folder.get("a" + extension), whole);
        EXPECT_FALSE(has("a.2" + extension));
    }
}

TEST_F(Outputs, TheSummaryHasARowForTheBallAndReplacesItsOwnKind) {
    let_the_ball_fly();
    for (int run = 0; run < 2; ++run) ASSERT_TRUE(ends(process("--summary", "s.csv"), 0));
    EXPECT_FALSE(has("s.1.csv"));
    const std::string text = folder.get("s.csv");
    EXPECT_TRUE(text.starts_with("id,start,end,length,speed,height_min,height_max,span,wingbeat,error"));
    const std::vector<std::string_view> rows = split(text, "\n");
    ASSERT_EQ(rows.size(), 2U);
    const auto cell = [&](std::size_t column) { return number_in(split(rows[1], ",").at(column)).value_or(NAN); };
    EXPECT_EQ(cell(0), 1);
    EXPECT_GT(cell(2) - cell(1), 1.5);
    const double speed = glm::distance(flying_ball_at(0), flying_ball_at(1));
    EXPECT_NEAR(cell(3), speed * (cell(2) - cell(1)), 0.3);
    EXPECT_NEAR(cell(4), speed, 0.3);
    EXPECT_NEAR(cell(5), 1.25, 0.1);
    EXPECT_NEAR(cell(6), 1.25, 0.1);
}

TEST_F(Outputs, ObservationsTrackAsTheirPicturesDidAndNeverReplaceWhatTheSceneReads) {
    let_the_ball_fly();
    folder.put("seen/east.csv", "frame,u,v\n0,1,2\n");
    ASSERT_TRUE(
        ends(run_voxelscope({"process", scene, "--observations", folder / "seen", "--tracks", folder / "a.csv"}), 0));
    EXPECT_EQ(folder.get("seen/east.1.csv"), "frame,u,v\n0,1,2\n");
    ASSERT_TRUE(ends(run_voxelscope({"process", folder / "seen", "--tracks", folder / "b.csv"}), 0));
    const std::array texts{folder.get("a.csv"), folder.get("b.csv")};
    const std::array rows{split(texts[0], "\n"), split(texts[1], "\n")};
    ASSERT_GT(rows[0].size(), 15U);
    ASSERT_EQ(rows[0].size(), rows[1].size());
    for (std::size_t row = 1; row < rows[0].size(); ++row) {
        const auto cell = [&](std::size_t run, std::size_t column) {
            return number_in(split(rows[run][row], ",").at(column)).value_or(NAN);
        };
        for (std::size_t column = 0; column < 5; ++column) EXPECT_NEAR(cell(0, column), cell(1, column), 0.09);
    }

    EXPECT_TRUE(ends(process("--observations", "."), 1, {"it is the scene file"}));
    EXPECT_TRUE(ends(run_voxelscope({"process", folder / "seen", "--tracks", folder / "seen/east.csv"}), 1,
                     {"it is a source of camera"}));
}

TEST_F(Outputs, DetectionsDoNotReplaceTracks) {
    ASSERT_TRUE(ends(process("--tracks", "a.csv"), 0));
    ASSERT_TRUE(ends(process("--detections", "a.csv"), 0));
    EXPECT_TRUE(folder.get("a.1.csv").starts_with("time,id,"));
}

TEST_F(Outputs, TracksWithAPersonsColumnAreKept) {
    const std::string noted = "time,id,x,y,z,vx,vy,vz,cameras,score,error,species\n0,1,0,0,0,0,0,0,3,9,0.1,heron\n";
    folder.put("a.csv", noted);
    ASSERT_TRUE(ends(process("--tracks", "a.csv"), 0));
    EXPECT_EQ(folder.get("a.1.csv"), noted);
}

TEST_F(Outputs, AnotherProgramsVolumeIsKept) {
    const std::string pictures =
        std::string("\x93NUMPY\x01\x00\x76\x00", 10) +
        fmt::format("{:117}\n12345678", "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 2, 2), }");
    const std::string scan = "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 2\nencoding: raw\n\n12345678";
    folder.put("a.npy", pictures);
    folder.put("a.nrrd", scan);
    for (const char* name : {"a.npy", "a.nrrd"}) ASSERT_TRUE(ends(process("--volume", name), 0));
    EXPECT_EQ(folder.get("a.1.npy"), pictures);
    EXPECT_EQ(folder.get("a.1.nrrd"), scan);
}

TEST_F(Outputs, AScreenshotReplacesAScreenshotButNotAnotherPicture) {
    {
        OutputFile drawing(folder / "a.png");
        write_png(drawing, MaskPicture{{1, 1}, {255}});
        drawing.commit();
    }
    const std::string drawn = folder.get("a.png");
    for (const char* size : {"64x48", "48x32"})
        ASSERT_TRUE(ends(run_voxelscope({"screenshot", scene, "--size", size, "-o", folder / "a.png"}), 0));
    EXPECT_EQ(folder.get("a.1.png"), drawn);
    EXPECT_FALSE(has("a.2.png"));
    folder.ffmpeg("-err_detect crccheck+explode -xerror -i a.png a.ppm");
    EXPECT_TRUE(folder.get("a.ppm").starts_with("P6\n48 32"));
}

TEST_F(Outputs, AFinishedSceneSurvivesAnImportAndTheSameImportLeavesNoCopy) {
    const std::string finished = contents_of(scene);
    folder.put("lens.yaml",
               "image_width: 160\nimage_height: 120\ncamera_matrix:\n  rows: 3\n  cols: 3\n"
               "  data: [200, 0, 80, 0, 200, 60, 0, 0, 1]\n");
    for (int run = 0; run < 2; ++run)
        ASSERT_TRUE(ends(run_voxelscope({"import", folder / "lens.yaml", "-o", scene}), 0));
    EXPECT_EQ(folder.get("scene.1.toml"), finished);
    EXPECT_FALSE(has("scene.2.toml"));

    folder.put("cam0.mp4", "footage");
    EXPECT_TRUE(
        ends(run_voxelscope({"import", folder / "lens.yaml", "-o", folder / "cam0.mp4"}), 1, {"name it .toml"}));
    EXPECT_EQ(folder.get("cam0.mp4"), "footage");
}

TEST_F(Outputs, TheScenesLandmarksAreRefused) {
    folder.put("scene-landmarks.csv", "camera,u,v,x,y,z\n");
    EXPECT_TRUE(ends(process("--tracks", "scene-landmarks.csv"), 1, {"the scene's landmarks"}));
    EXPECT_EQ(folder.get("scene-landmarks.csv"), "camera,u,v,x,y,z\n");
}

TEST_F(Outputs, TheDemoLeavesSomeonesFootageAlone) {
    folder.put("mine/north.mp4", "footage");
    folder.put("mine/rig.toml", "");
    EXPECT_TRUE(ends(run_voxelscope({"demo", folder / "mine"}), 1, {"north.mp4", "choose another folder"}));
    EXPECT_EQ(folder.get("mine/north.mp4"), "footage");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "mine"), {}), 2);
}

TEST_F(Outputs, ANameThatPromisesAnotherFormatIsRefusedAndOneThatPromisesNoneIsNot) {
    EXPECT_TRUE(ends(process("--tracks", "t.gpx"), 1, {"t.gpx", "name it .csv or .kml or .geojson"}));
    EXPECT_TRUE(ends(process("--tracks", "t.geojsonl"), 1, {"name it .csv or .kml or .geojson"}));
    EXPECT_TRUE(ends(process("--detections", "d.KML"), 1, {"name it .csv"}));
    EXPECT_TRUE(ends(process("--volume", "v.bin"), 1, {"name it .npy or .nrrd"}));
    EXPECT_TRUE(ends(run_voxelscope({"screenshot", scene, "-o", folder / "s.jpg"}), 1, {"name it .png"}));
    for (const char* name : {"t.gpx", "d.KML", "v.bin", "s.jpg"}) EXPECT_FALSE(has(name));
    for (const char* name : {"tracks", "tmp.Xq3kP9zLm2", "tracks.csv.tmp", "T.CSV", "voxel-0.25", "tracks.4711"}) {
        EXPECT_TRUE(ends(process("--tracks", name), 0));
        EXPECT_TRUE(folder.get(name).starts_with("time,id,"));
    }
}

TEST_F(Outputs, AFailedWriteLeavesTheFileAndNoCopy) {
    folder.put("a.ply", "a scan");
    const auto fail = [] { throw Error("the disk is full"); };
    EXPECT_EQ(error_of([&] { replace_output(folder / "a.ply", Output::other, fail, {}); }), "the disk is full");
    EXPECT_EQ(folder.get("a.ply"), "a scan");
    EXPECT_FALSE(has("a.1.ply"));
}

TEST_F(Outputs, TheCopyOfAFileThatBecomesPrivateIsPrivateToo) {
    using std::filesystem::perms;
    constexpr perms owner_alone = perms::owner_read | perms::owner_write;
    folder.put("a.toml", "a password");
    permissions(folder / "a.toml", owner_alone | perms::group_read | perms::others_read);
    const auto save = [&] {
        OutputFile file(folder / "a.toml", OutputFile::Readers::owner_alone);
        file.write("a password, refined");
        file.commit();
    };
    replace_output(folder / "a.toml", Output::scene, save, {});
    EXPECT_EQ(folder.get("a.1.toml"), "a password");
    EXPECT_EQ(status(folder / "a.1.toml").permissions(), owner_alone);
}

TEST_F(Outputs, AFileBehindALinkIsKeptBesideItself) {
    folder.put("scans/a.ply", "a scan");
    folder.put("scans/a.1.ply", "an older scan");
    create_symlink(folder / "scans/a.ply", folder / "link.ply");
    replace_output(folder / "link.ply", Output::other, [&] { write_file(folder / "link.ply", "fused"); }, {});
    EXPECT_EQ(folder.get("scans/a.ply"), "fused");
    EXPECT_EQ(folder.get("scans/a.1.ply"), "an older scan");
    EXPECT_EQ(folder.get("scans/a.2.ply"), "a scan");
}

}  // namespace
}  // namespace vs::test
