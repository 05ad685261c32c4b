#include <glm/common.hpp>

#include "app/cli/support/studio.hpp"
#include "app/cli/support/terminal.hpp"
#include "core/base/error.hpp"
#include "core/pictures/comparison.hpp"
#include "engine/load_scene.hpp"
#include "engine/sources/overwriting.hpp"
#include "io/export/outputs.hpp"
#include "io/export/png.hpp"
#include "io/video/screenshot.hpp"
#include "scene/calibrated.hpp"

namespace vs::commands {
namespace {

struct ScreenshotOptions {
    Path output, reference, difference;
    double time_s = 1;
    Shot shot;
};

/// One that is asked for by name, or nothing. It is opened early, so that a fault in its path costs no work.
class PictureFile {
public:
    PictureFile(const Scene& scene, Path path) : path_(std::move(path)) {
        if (path_.empty()) return;
        check_output(scene, path_, Output::screenshot);
        file_.emplace(path_);
    }
    void write(const Picture& picture) {
        if (!file_) return;
        write_png(*file_, picture);
        throw_if_stopped();
        commit_output(*file_, path_, Output::screenshot, say);
    }

private:
    Path path_;
    std::optional<OutputFile> file_;
};

bool is_same_file(const Path& a, const Path& b) {
    std::error_code ignored;
    const auto whole = [&](const Path& path) { return weakly_canonical(absolute(path, ignored), ignored); };
    return !a.empty() && !b.empty() && (whole(a) == whole(b) || equivalent(a, b, ignored));
}

void check_usage(const ScreenshotOptions& options) {
    if (options.output.empty() && options.reference.empty()) throw UsageError("--output or --compare is required");
    if (!options.difference.empty() && options.reference.empty()) throw UsageError("--diff needs --compare");
    if (is_same_file(options.output, options.reference) || is_same_file(options.difference, options.reference))
        throw UsageError("that would replace the picture of --compare; to renew it, give it as --output alone");
    if (is_same_file(options.output, options.difference)) throw UsageError("--output and --diff name the same file");
}

glm::ivec2 size_for(const ScreenshotOptions& options, const std::optional<Picture>& reference) {
    if (!reference) return options.shot.size.value_or(Shot::usual_size);
    const glm::ivec2 size = glm::max(options.shot.size.value_or(reference->size), Shot::least_side);
    if (size != reference->size) {
        throw Error("{} is {} x {}, but the picture would be {} x {}", options.reference.string(), reference->size.x,
                    reference->size.y, size.x, size.y);
    }
    return size;
}

void run(const Common& common, const ScreenshotOptions& options) {
    check_usage(options);
    const Scene scene = load_scene(common.scene, common.overrides);
    require_calibrated(scene);
    const auto reference = options.reference.empty() ? std::nullopt : std::optional(read_screenshot(options.reference));
    const glm::ivec2 size = size_for(options, reference);
    PictureFile output(scene, options.output);
    PictureFile difference(scene, options.difference);

    Studio studio(common, scene, options.shot, options.time_s);
    const Picture picture = studio.viewer().still(size, options.shot.panels);
    output.write(picture);
    const double time_s = studio.viewer().time_s();
    if (std::abs(time_s - options.time_s) > 0.5 && !scene.is_only_volume())
        warn(fmt::format("the nearest frame to {:g} s is at {:.3f} s", options.time_s, time_s));

    std::string made = fmt::format("{} x {} at {:.3f} s", size.x, size.y, time_s);
    if (reference) {
        const Comparison comparison(picture, *reference);
        if (!options.difference.empty()) difference.write(comparison.marked_on(picture));
        throw_if_stopped();
        if (!comparison.is_alike()) {
            throw Error("the picture differs from {}: {}{}", options.reference.string(), comparison.describe(),
                        options.difference.empty() ? "" : "; see " + options.difference.string());
        }
        made += fmt::format(", like {} ({})", options.reference.string(), comparison.describe());
    }
    studio.report(options.difference == "-" ? options.difference : options.output, made);
}

}  // namespace

Action screenshot(Arguments& arguments, Common& common) {
    auto options = std::make_shared<ScreenshotOptions>();
    // An empty path, as from a variable that is not set, must not turn a test off.
    const auto file = [&](const std::string& flag, Path& path, const std::string& form, const std::string& help) {
        arguments.option(flag, form, help, Arguments::Count::optional, [&path](const std::string& given) {
            if (given.empty()) throw UsageError("the path is empty");
            path = given;
        });
    };
    add_shot(arguments, common, options->shot);
    file("-o,--output", options->output, "F.png", "The picture to write");
    arguments.number("--time", options->time_s, -1e9, 1e9, "S", "The scene time in seconds (default 1)");
    file("--compare", options->reference, "REF.png",
         "Exit with 1 unless the picture is like this one, and of its size");
    file("--diff", options->difference, "F.png", "With --compare: write a picture that marks the differences");
    return [=, &common] { run(common, *options); };
}

}  // namespace vs::commands
