// The command line. CLI11 is slow to compile, so no other file includes it.
#include <charconv>

#include <CLI/CLI.hpp>

#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "core/error.hpp"
#include "render/instance.hpp"

namespace vs::commands {
namespace {

constexpr int exit_fault = 1;
constexpr int exit_usage = 2;

/// Exactly `count` finite numbers, or a usage error that shows the `form`.
std::vector<double> parse_numbers(const std::string& flag, std::string text, std::size_t count,
                                  const std::string& form) {
    std::replace_if(
        text.begin(), text.end(), [](char letter) { return letter == 'x' || letter == 'X'; }, ',');
    std::erase_if(text, [](char letter) { return letter == ' ' || letter == '+'; });
    std::vector<double> values;
    for (const std::string& word : CLI::detail::split(text, ',')) {
        double value = 0;
        const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
        if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(value)) count = 0;
        values.push_back(value);
    }
    if (values.size() != count) throw CLI::ValidationError(flag, "expected " + form);
    return values;
}

/// An option that takes one number from `min` to `max`.
template <class Value>
void add_number(CLI::App& app, const std::string& flag, Value& value, double min, double max, const std::string& name,
                const std::string& help) {
    const auto read = [=, &value](const std::string& text) {
        const bool whole = name == "N";
        const std::string form = fmt::format("a {}number from {:g} to {:g}", whole ? "whole " : "", min, max);
        const double number = parse_numbers(flag, text, 1, form)[0];
        if (number < min || number > max || (whole && number != std::floor(number)))
            throw CLI::ValidationError(flag, "expected " + form);
        value = number;
    };
    app.add_option_function<std::string>(flag, read, help)->type_name(name);
}

void add_backend(CLI::App& app, Common& common) {
    app.add_option("--backend", common.backend.name, "Where to compute; the default is CUDA if it works")
        ->check(CLI::IsMember({"cuda", "cpu"}).description(""))
        ->type_name("cuda|cpu");
    add_number(app, "--device", common.backend.device, 0, 1023, "N", "The CUDA device, as `devices` numbers them");
}

void add_scene(CLI::App& app, Common& common, bool required) {
    app.add_option("scene", common.scene,
                   required ? "The scene file" : "The scene file; the default is the built-in demo")
        ->required(required)
        ->type_name("FILE")
        ->check([](const std::string& path) { return path.empty() ? "the path is empty" : ""; });
    const auto append = [&common](const std::vector<std::string>& assignments) {
        common.overrides.insert(common.overrides.end(), assignments.begin(), assignments.end());
    };
    app.add_option_function<std::vector<std::string>>("--set", append, "Override the scene, such as motion.threshold=8")
        ->allow_extra_args(false)
        ->type_name("KEY=VALUE")
        ->check(
            [](const std::string& text) { return text.find('=') == std::string::npos ? "expected KEY=VALUE" : ""; });
    add_backend(app, common);
}

using Action = std::function<void()>;

Action add_demo(CLI::App& app, Common& /*common*/) {
    auto folder = std::make_shared<Path>();
    app.description("Write the demo as videos, scene.toml and reference.csv");
    app.add_option("folder", *folder, "Where to write; it is created if need be")->required()->type_name("DIR");
    return [=] { demo(*folder); };
}

Action add_process(CLI::App& app, Common& common) {
    auto options = std::make_shared<ProcessOptions>();
    app.description("Run a scene without a window, and write what was found");
    add_scene(app, common, true);
    app.add_option("--tracks", options->tracks, "Write tracks as CSV; - is standard output")->type_name("F.csv");
    app.add_option("--detections", options->detections, "Write detections as CSV; - is standard output")
        ->type_name("F.csv");
    app.add_option("--volume", options->volume, "Write the volume at the last frame, indexed [x][y][z]")
        ->type_name("F.npy");
    add_number(app, "--frames", options->frames, 1, 1e15, "N", "Stop after this many frames of the first camera");
    add_number(app, "--duration", options->duration_s, 1e-6, 1e9, "S", "Stop after this many seconds of the scene");
    return [=, &common] { process(common, *options); };
}

Action add_screenshot(CLI::App& app, Common& common) {
    auto options = std::make_shared<ScreenshotOptions>();
    app.description("Draw one moment into a PNG file, without a window");
    add_scene(app, common, false);
    app.add_option("-o,--output", options->output, "The picture to write")->required()->type_name("F.png");
    add_number(app, "--time", options->time_s, -1e9, 1e9, "S", "The scene time in seconds (default 1)");
    const auto read_size = [=](const std::string& text) {
        const std::string form = "WIDTHxHEIGHT, each a whole number from 16 to 8192";
        const std::vector<double> size = parse_numbers("--size", text, 2, form);
        for (const double side : size) {
            if (side < 16 || side > 8192 || side != std::floor(side))
                throw CLI::ValidationError("--size", "expected " + form);
        }
        options->size = {size[0], size[1]};
    };
    app.add_option_function<std::string>("--size", read_size, "In pixels (default 1600x900)")->type_name("WxH");
    app.add_flag("--panels", options->panels, "Draw the whole window, not just the 3D view");
    app.add_option("--view", options->view, "Look through this camera")->type_name("CAMERA");
    add_number(app, "--track", options->track, 1, 1e9, "N", "Select this track, as the picture numbers them");
    return [=, &common] { screenshot(common, *options); };
}

Action add_project(CLI::App& app, Common& common) {
    auto camera = std::make_shared<std::string>();
    auto point = std::make_shared<glm::dvec3>();
    app.description("Print the pixel at which a camera sees a point");
    add_scene(app, common, true);
    app.add_option("--camera", *camera, "The camera's name")->required()->type_name("NAME");
    const auto read_point = [=](const std::string& text) {
        const std::vector<double> values = parse_numbers("--point", text, 3, "three numbers: X,Y,Z");
        *point = {values[0], values[1], values[2]};
    };
    app.add_option_function<std::string>("--point", read_point, "In the world, in metres")
        ->required()
        ->type_name("X,Y,Z");
    return [=, &common] { project(common, *camera, *point); };
}

Action add_check(CLI::App& app, Common& common) {
    app.description("Open every source, and report faults and coverage");
    add_scene(app, common, true);
    return [&common] { check(common); };
}

Action add_devices(CLI::App& app, Common& /*common*/) {
    app.description("List CUDA and Vulkan devices, and which can share memory");
    return devices;
}

Action add_bench(CLI::App& app, Common& common) {
    auto options = std::make_shared<bench::Options>();
    app.description("Time each stage beside a textbook baseline");
    add_backend(app, common);
    app.add_option("--only", options->only, "The cases to run")
        ->delimiter(',')
        ->check(CLI::IsMember(bench::case_names()))
        ->type_name("NAME,...");
    add_number(app, "--cameras", options->cameras, 2, max_cameras, "N", "Cameras in the workload");
    add_number(app, "--grid", options->grid, 8, max_grid_side, "N", "Voxels along each side");
    const CLI::Option* json = app.add_flag("--json")->description("Print JSON");
    return [=, &common] { bench(common, *options, json->count() > 0); };
}

int run(int count, char** arguments) {
    CLI::App app(
        "voxelscope finds small moving things in 3D from several ordinary cameras.\n"
        "Without a command it opens the window.",
        "voxelscope");
    Common common;
    add_scene(app, common, false);
    app.set_version_flag("--version", "voxelscope " VOXELSCOPE_VERSION);
    app.require_subcommand(0, 1);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.footer("`voxelscope COMMAND --help` gives a command's options.");

    using Adder = Action (*)(CLI::App&, Common&);
    std::vector<std::pair<CLI::App*, Action>> commands;
    for (const auto& [name, add] : std::initializer_list<std::pair<const char*, Adder>>{{"demo", add_demo},
                                                                                        {"process", add_process},
                                                                                        {"screenshot", add_screenshot},
                                                                                        {"project", add_project},
                                                                                        {"check", add_check},
                                                                                        {"devices", add_devices},
                                                                                        {"bench", add_bench}}) {
        CLI::App* command = app.add_subcommand(name)->group("Commands")->footer("");
        commands.emplace_back(command, add(*command, common));
    }
    try {
        app.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
        // A mistyped command is taken for the scene, and then its own arguments get the blame.
        std::error_code ignored;
        if (dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr && app.get_subcommands().empty() &&
            !common.scene.empty() && !exists(Path(common.scene), ignored)) {
            say(fmt::format("\"{}\" is neither a command nor a scene. --help lists the commands.",
                            Path(common.scene).string()));
            return exit_usage;
        }
        return app.exit(error) == 0 ? 0 : exit_usage;
    }

    const auto chosen =
        std::find_if(commands.begin(), commands.end(), [](const auto& one) { return one.first->parsed(); });
    chosen != commands.end() ? chosen->second() : window(common);
    if (std::fflush(stdout) != 0) throw Error("cannot write to standard output: {}", describe_errno(errno));
    if (validation_faults() > 0) throw Error("the Vulkan validation layers reported {} faults", validation_faults());
    return 0;
}

}  // namespace
}  // namespace vs::commands

int main(int count, char** arguments) {
    try {
        vs::catch_signals();
        return vs::commands::run(count, arguments);
    } catch (const std::bad_alloc&) {
        std::fputs("error: out of memory\n", stderr);
    } catch (const std::exception& error) {
        vs::say(std::string("error: ") + error.what());
    }
    return vs::commands::exit_fault;
}
