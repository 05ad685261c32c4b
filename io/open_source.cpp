#include "io/open_source.hpp"

#include <algorithm>
#include <thread>

#include "core/error.hpp"
#include "io/demo/demo.hpp"
#include "io/video/sources.hpp"

namespace vs {
namespace {

bool is_folder_or_pattern(const Path& path) {
    std::error_code ignored;
    return exists(path, ignored) ? is_directory(path, ignored)
                                 : path.filename().string().find_first_of("*?[") != std::string::npos;
}

std::unique_ptr<Source> open_by_kind(const Scene& scene, const SceneCamera& camera, const SourceOptions& options) {
    if (camera.source.empty()) throw Error("source is missing");
    // The address is left out of the message, as it may hold a password.
    if (std::ranges::any_of(camera.source, is_address))
        throw Error("its source is an address; only files and folders can be read");
    if (camera.source.size() > 1) {
        std::vector<Path> files;
        for (const std::string& path : camera.source) files.push_back(scene.resolve(path));
        return open_stills(std::move(files), options);
    }
    const std::string& written = camera.source[0];
    if (written.starts_with(demo::source_prefix)) return demo::open_source(written.substr(demo::source_prefix.size()));

    const Path path = scene.resolve(written);
    return is_folder_or_pattern(path) ? open_stills(list_stills(path), options) : open_video(path, options);
}

}  // namespace

std::unique_ptr<Source> open_source(const Scene& scene, const SceneCamera& camera, const Warn& warn) {
    SourceOptions options{camera.frame_rate};
    options.threads = std::clamp(static_cast<int>(std::thread::hardware_concurrency() / scene.cameras.size()), 1, 8);
    options.warn = [warn, name = camera.name](const std::string& what) {
        if (warn) warn(fmt::format("camera \"{}\": {}", name, what));
    };
    return with_context(scene.place(camera), [&] {
        std::unique_ptr<Source> source = open_by_kind(scene, camera, options);
        intrinsics_for(camera.calibration, source->info().size);
        return source;
    });
}

bool is_source_of(const Scene& scene, const SceneCamera& camera, const Path& file) {
    std::error_code ignored;
    if (!exists(file, ignored)) return false;
    const auto is_it = [&](const Path& path) { return equivalent(file, path, ignored); };
    return std::ranges::any_of(camera.source, [&](const std::string& written) {
        const Path path = scene.resolve(written);
        if (is_it(path)) return true;
        try {
            return is_folder_or_pattern(path) && std::ranges::any_of(list_stills(path), is_it);
        } catch (const Error&) {
            return false;  // opening the source reports that
        }
    });
}

}  // namespace vs
