#include "io/calibration/import.hpp"

#include "app/cli/commands.hpp"
#include "app/cli/support/terminal.hpp"
#include "calibrate/plan/diagnosis.hpp"
#include "core/pictures/frame.hpp"
#include "engine/sources/overwriting.hpp"
#include "io/export/outputs.hpp"
#include "io/export/save_scene.hpp"

namespace vs::commands {
namespace {

struct ImportArguments {
    Path file, output;
    ImportOptions options;
};

Import read(const ImportArguments& arguments) {
    try {
        return import_calibration(arguments.file, arguments.options);
    } catch (const NeedsSize& error) {
        throw Error("{}; give --size WxH", error.what());
    }
}

void run(const ImportArguments& arguments) {
    Import found = read(arguments);
    for (const Path& input : found.files) {
        std::error_code ignored;
        if (equivalent(input, arguments.output, ignored))
            throw Error("cannot write {}: it is part of the calibration", arguments.output.string());
    }
    check_output(found.scene, arguments.output, Output::scene);
    found.scene.text = fmt::format("# Imported from {}.\n", found.format);
    const Scene scene = replace_scene(found.scene, arguments.output, say, PoseForm::matrix);

    const std::size_t count = scene.cameras.size();
    say(fmt::format("{}: wrote {} {} to {}", found.format, count, count == 1 ? "camera" : "cameras", scene.title()));
    for (const std::string& note : found.notes) say(note);
    if (found.has_poses && count > 1) {
        for (const Finding& finding : diagnose(scene))
            warn(finding.camera ? fmt::format("camera \"{}\": {}", scene.cameras[*finding.camera].name, finding.text)
                                : finding.text);
    }
    if (scene.cameras[0].source.empty()) say("Next, give each camera a source, in the window or in the file.");
}

}  // namespace

Action import_cameras(Arguments& arguments, Common& /*common*/) {
    using Count = Arguments::Count;
    auto given = std::make_shared<ImportArguments>();
    ImportOptions& options = given->options;
    arguments.text("file", given->file, "FILE", "The calibration, or a folder that holds a COLMAP model",
                   Count::required);
    arguments.text("-o,--output", given->output, "SCENE", "The scene to write; - is standard output", Count::required);
    arguments.option("--size", "WxH", "The size of the pictures, for a file that does not say", Count::optional,
                     [&options](const std::string& text) { options.size = parse_size(text, 1, max_picture_side); });
    arguments.number("--scale", options.scale, 1e-9, 1e9, "X", "Multiply lengths by this: 0.001 for millimetres");
    arguments.option("--camera", "NAME", "Keep only this camera; may be repeated", Count::any,
                     [&options](const std::string& name) { options.cameras.push_back(name); });
    arguments.flag("--fisheye", options.fisheye, "Four coefficients of an unnamed model are a fisheye's");
    arguments.option("--v-axis", "up|down", "Which way v runs in DLT coefficients; the default is to tell",
                     Count::optional, [&options](const std::string& way) {
                         if (way != "up" && way != "down") throw UsageError("expected up or down, not " + way);
                         options.v_runs_up = way == "up";
                     });
    arguments.number("--first-pixel", options.first_pixel, 0, 1, "X",
                     "What DLT coefficients count pixels from (default 1, as DLTdv does)");
    arguments.text("--images", options.images, "DIR", "The pictures that the file names, if they are elsewhere");
    return [=] { run(*given); };
}

}  // namespace vs::commands
