#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/backend/storage.hpp"
#include "cpu/backend.hpp"
#include "io/export/csv.hpp"
#include "io/export/png.hpp"
#include "io/volume/volume_file.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

namespace fs = std::filesystem;

class Output : public testing::Test {
protected:
    [[nodiscard]] auto file_count() const { return std::distance(fs::directory_iterator(scratch.path()), {}); }
    Scratch scratch;
};

TEST_F(Output, TheOldFileStaysUntilCommitAndKeepsItsPermissions) {
    const Path path = scratch.put("a", "old");
    permissions(path, fs::perms(0640));
    OutputFile(path).write(std::string(1 << 20, 'x'));
    EXPECT_EQ(scratch.get("a"), "old");
    EXPECT_EQ(file_count(), 1);

    OutputFile file(path);
    file.write("few");
    file.seek(0);
    file.write("n");
    file.commit();
    EXPECT_EQ(scratch.get("a"), "new");
    EXPECT_EQ(status(path).permissions(), fs::perms(0640));
    EXPECT_EQ(file_count(), 1);
}

TEST_F(Output, ALinkStaysAndItsTargetIsWrittenOrCreated) {
    create_directory(scratch / "sub");
    create_symlink("sub/second", scratch / "first");
    create_symlink("../target", scratch / "sub/second");
    for (const char* contents : {"created", "replaced"}) {
        write_file(scratch / "first", contents);
        EXPECT_EQ(scratch.get("target"), contents);
        EXPECT_TRUE(is_symlink(scratch / "first"));
    }
}

TEST_F(Output, APipeIsWrittenAndNotReplaced) {
    const Path path = scratch / "pipe";
    ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
    const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
    write_file(path, "abc");
    std::string got(3, ' ');
    EXPECT_EQ(read(reader, got.data(), 3), 3);
    close(reader);
    EXPECT_EQ(got, "abc");
    EXPECT_TRUE(is_fifo(path));
}

TEST_F(Output, APlaceThatCannotBeWrittenIsRefusedAtOnce) {
    const auto fault = [](const Path& path) { return error_of([&] { const OutputFile file(path); }); };
    create_symlink("loop", scratch / "loop");
    EXPECT_TRUE(has_text(fault(scratch / "no/a"), "no/a: its folder does not exist"));
    EXPECT_TRUE(has_text(fault(scratch.path()), "is a directory"));
    EXPECT_TRUE(has_text(fault(scratch.put("a", "") / "b"), "a/b: not a directory"));
    EXPECT_TRUE(has_text(fault(scratch / "loop"), "loop: too many levels"));
    EXPECT_TRUE(has_text(fault(""), "is empty"));
}

TEST_F(Output, AReadOnlyFileIsNotReplaced) {
    if (geteuid() == 0) GTEST_SKIP() << "root may write anything";
    permissions(scratch.put("a", "old"), fs::perms::owner_read);
    EXPECT_TRUE(has_text(error_of([&] { write_file(scratch / "a", "new"); }), "a: permission denied"));
}

TEST_F(Output, DetectionsAreRowsOfCsv) {
    Detection detection{};
    detection.position = {1.5, -2, 12345.67891};
    detection.cameras = CameraSet(0b1101);
    detection.score = 7.25;
    DetectionsCsv csv(scratch / "a.csv");
    csv.add(0, {});
    csv.add(1.0 / 30, std::array{detection});
    csv.commit();
    EXPECT_EQ(scratch.get("a.csv"), "time,x,y,z,cameras,score\n0.033333,1.5000,-2.0000,12345.6789,3,7.25\n");
}

TEST_F(Output, AVolumeIsAnNpyArrayIndexedByXFirst) {
    const auto backend = cpu::make_backend();
    const VolumeStore store(*backend, {11, 9, 3});
    const Volume& volume = store.volume();
    std::fill_n(volume.lit, volume.brick_count(), all_cells);
    std::vector<float> expected(11 * 9 * 3);
    for (int index = 0; index < 11 * 9 * 3; ++index) {
        expected[index] = volume.at({index / 27, index / 3 % 9, index % 3}) = static_cast<float>(index);
    }
    OutputFile file(scratch / "a.npy");
    write_volume(file, VolumeFormat::npy, HostVolume(*backend, volume), {.size = volume.size});
    file.commit();

    std::string header("\x93NUMPY\1\0\x76\0", 10);
    header += "{'descr': '<f4', 'fortran_order': False, 'shape': (11, 9, 3), }";
    header.resize(127, ' ');
    EXPECT_EQ(scratch.get("a.npy"),
              header + '\n' + std::string(reinterpret_cast<const char*>(expected.data()), 4 * expected.size()));
}

TEST_F(Output, APngDecodesToTheSamePixels) {
    OutputFile file(scratch / "a.png");
    write_png(file, Picture{{3, 2}, {0x00636261, 0xFF666564, 0x80696867, 0xFF6C6B6A, 0xFF6F6E6D, 0xFF727170}});
    file.commit();
    scratch.ffmpeg("-i a.png a.ppm");
    EXPECT_EQ(scratch.get("a.ppm"), "P6\n3 2\n255\nabcdefghijklmnopqr");
}

}  // namespace
}  // namespace vs::test
