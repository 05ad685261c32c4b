#include "engine/keeping/store_choice.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "engine/engine.hpp"
#include "io/source/sequence.hpp"
#include "io/video/sources.hpp"
#include "scene/saved_view.hpp"

namespace vs {
namespace {

/// FNV-1a, since stores keep these, and std::hash may change.
std::string digest(std::string_view bytes) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return fmt::format("{:016x}", hash);
}

/// Empty if it is no file.
std::string identity_of(const Path& source) {
    constexpr std::uintmax_t sample_bytes = 1U << 16U;
    std::error_code error;
    const std::uintmax_t size = file_size(source, error);
    if (error) return {};
    std::string middle(std::min(size, sample_bytes), '\0');
    std::ifstream(source, std::ios::binary)
        .seekg(static_cast<std::streamoff>((size - middle.size()) / 2))
        .read(middle.data(), std::ssize(middle));
    return fmt::format("{} {}", digest(middle), size);
}

/// The first, the middle and the last of a source's files. None where it has no files.
std::vector<Path> sample_of(const Scene& scene, const std::vector<std::string>& source) {
    if (source.empty()) return {};
    const Path first = scene.resolve(source[0]);
    if (source.size() > 1 || !is_folder_or_pattern(first))
        return {first, scene.resolve(source[source.size() / 2]), scene.resolve(source.back())};
    try {
        const std::vector<Path> files = list_footage(first);
        return {files.front(), files[files.size() / 2], files.back()};
    } catch (const Error&) {
        return {};
    }
}

Path data_folder() {
    for (const auto& [name, below] : {std::pair("XDG_DATA_HOME", ""), std::pair("HOME", ".local/share")}) {
        const char* folder = std::getenv(name);
        if (folder != nullptr && folder[0] == '/') return Path(folder) / below / "voxelscope";
    }
    throw Error("there is no data folder, as HOME is not set");
}

/// Without its extension.
Path usual_name(const Scene& scene) {
    const Path file = scene.file.empty() ? Path() : absolute(scene.file).lexically_normal();
    const bool is_stream = file.parent_path() == "/dev" || file.string().starts_with("/dev/fd/");
    if (!file.empty() && !is_stream && access(file.parent_path().c_str(), W_OK) == 0)
        return Path(scene.file).replace_extension();
    const Path folder = data_folder();
    std::error_code ignored;  // making the store reports that
    create_directories(folder, ignored);
    // Most scenes are called scene.toml.
    return folder / (file.empty() ? "untitled" : file.stem().string() + "-" + digest(file.string()).substr(0, 8));
}

}  // namespace

std::vector<std::string> footage_of(Engine& engine) {
    std::vector<std::string> footage;
    const Scene& scene = engine.scene();
    for (std::size_t index = 0; engine.can_seek() && index < scene.cameras.size(); ++index) {
        const SceneCamera& camera = scene.cameras[index];
        const std::vector<std::string>& source = camera.source.empty() ? camera.depth.source : camera.source;
        if (source.empty()) continue;
        const std::vector<Path> sample = sample_of(scene, source);
        std::string identity = sample.empty() ? "" : identity_of(sample[0]);
        if (const SourceInfo& info = engine.aligner().info(index); identity.empty())
            identity =
                fmt::format("{} {:.3f} {}", digest(Path(source[0]).filename().string()), info.duration_s, info.size.x);
        footage.push_back(std::move(identity));
    }
    return footage;
}

std::string contents_of_sources(const Scene& scene) {
    std::string all;
    for (const SceneCamera& camera : scene.cameras) {
        for (const std::vector<std::string>* source : {&camera.source, &camera.depth.source}) {
            for (const Path& file : sample_of(scene, *source)) all += identity_of(file);
        }
        for (const std::string* side : {&camera.timestamps, &camera.poses}) all += identity_of(scene.resolve(*side));
    }
    return digest(all);
}

std::string method_of(const Scene& scene) {
    return method_of(scene, contents_of_sources(scene));
}

std::string method_of(const Scene& scene, const std::string& contents_of_sources) {
    Scene plain = scene;
    plain.zones.clear();
    plain.views.clear();
    plain.settings->view = {};
    std::string masks;
    for (std::size_t index = 0; index < plain.cameras.size(); ++index) {
        SceneCamera& camera = plain.cameras[index];
        camera.name = fmt::format("cam{}", index + 1);
        camera.mask.clear();
        if (const auto& mask = camera.mask_picture)
            masks += camera.name + digest({reinterpret_cast<const char*>(mask->pixels.data()), mask->pixels.size()});
    }
    return digest(stored_text(plain, plain.file) + masks + contents_of_sources);
}

std::string signature_of(Engine& engine) {
    std::string all = method_of(engine.scene());
    for (const std::string& identity : footage_of(engine)) all += identity;
    // An identity is that of a source's first file.
    for (std::size_t index = 0; index < engine.scene().cameras.size(); ++index)
        all += fmt::format(" {:.3f}", engine.aligner().info(index).duration_s);
    return digest(all);
}

AnalysisPlan plan_of(Engine& engine) {
    const Aligner& aligner = engine.aligner();
    return {footage_of(engine), method_of(engine.scene()), true,
            aligner.start_s(),  aligner.end_s(),           aligner.period_s()};
}

std::unique_ptr<StoreWriter> open_named_store(const Path& file, std::span<const std::string> footage) {
    std::unique_ptr<StoreWriter> writer = StoreWriter::open(file);
    const std::string objection = writer ? writer->objection(footage) : "another run is writing to it";
    if (!objection.empty()) throw Error("cannot write {}: {}; name another store", file.string(), objection);
    return writer;
}

std::unique_ptr<StoreWriter> open_usual_store(const Scene& scene, std::span<const std::string> footage) {
    const std::string name = usual_name(scene).string();
    for (int number = 0;; ++number) {
        const Path file = number == 0 ? name + ".db" : fmt::format("{}.{}.db", name, number);
        try {
            std::unique_ptr<StoreWriter> writer = StoreWriter::open(file);
            if (writer && writer->objection(footage).empty()) return writer;
        } catch (const Error&) {
            std::error_code ignored;
            if (!exists(file, ignored)) throw;
        }
    }
}

}  // namespace vs
