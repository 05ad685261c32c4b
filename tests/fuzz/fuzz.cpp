// A libFuzzer target for each parser that the project wrote. VOXELSCOPE_FUZZ chooses one. Any exception but an Error,
// any report from a sanitizer, and any hang is a finding.
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include "core/error.hpp"
#include "io/calibration/import.hpp"
#include "io/cloud.hpp"
#include "io/live/connection.hpp"
#include "io/live/segment.hpp"
#include "io/open_source.hpp"
#include "io/world_sources.hpp"
#include "refine/landmarks.hpp"

namespace vs::test {
namespace {

struct Folder {
    Path path = std::filesystem::temp_directory_path() / fmt::format("voxelscope-fuzz-{}", getpid());

    Folder() { create_directory(path); }
    ~Folder() {
        std::error_code ignored;
        remove_all(path, ignored);
    }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
};

Path put(const std::string& name, const std::string& contents) {
    static const Folder folder;
    std::ofstream(folder.path / name, std::ios::binary) << contents;
    return folder.path / name;
}

/// What was read must be saved as a file that opens again.
void must_save(const Scene& scene) {
    try {
        save_scene(scene, put("saved.toml", ""));
    } catch (const Error& error) {
        throw std::logic_error(error.what());
    }
}

void scene(const std::string& text) {
    // What follows a form feed is an override.
    const std::size_t end = text.find('\f');
    std::vector<std::string> overrides;
    if (end != std::string::npos && text.find('=', end) != std::string::npos) overrides.push_back(text.substr(end + 1));
    must_save(parse_scene(text.substr(0, end), put("scene.toml", ""), overrides, IfEmpty::allow));
}

void calibration(const std::string& text) {
    must_save(import_calibration(put("calibration", text), {.size = glm::ivec2(640, 480)}).scene);
}

/// The first two bytes say how much of the rest is the list of cameras.
void colmap(const std::string& bytes) {
    if (bytes.size() < 2) return;
    const std::size_t length = static_cast<unsigned char>(bytes[0]) + 256U * static_cast<unsigned char>(bytes[1]);
    const std::string cameras = bytes.substr(2, length);
    const std::string extension = cameras.find('\0') == std::string::npos ? ".txt" : ".bin";
    put("images" + extension, bytes.substr(2 + cameras.size()));
    must_save(import_calibration(put("cameras" + extension, cameras)).scene);
}

void cloud(const std::string& bytes) {
    parse_cloud(bytes, bytes.starts_with('k') ? "cloud.bin" : "cloud");
}

void table(const std::string& text) {
    if (text.starts_with('p')) {
        read_pose_file(put("pose.txt", text.substr(1)));
    } else {
        read_landmarks(put("landmarks.csv", text), GeoSite({50, 8, 100}));
    }
}

/// Text only: nothing is opened.
void names(const std::string& text) {
    hide_passwords(text);
    if (const std::optional<SegmentName> name = SegmentName::parse(text)) std::ignore = name->text();
    if (is_address(text)) check_live_source(text);
}

}  // namespace
}  // namespace vs::test

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace vs::test;
    static const std::map<std::string, void (*)(const std::string&)> parsers{
        {"scene", scene}, {"calibration", calibration}, {"colmap", colmap}, {"cloud", cloud}, {"table", table},
        {"names", names}};
    static const char* const chosen = std::getenv("VOXELSCOPE_FUZZ");
    static const auto parse = parsers.at(chosen != nullptr ? chosen : "scene");
    try {
        parse({data, size});
    } catch (const vs::Error&) {
        return 0;  // the right answer to bad input
    }
    return 0;
}
