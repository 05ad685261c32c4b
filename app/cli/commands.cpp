#include "app/cli/commands.hpp"

#include <array>

namespace vs::commands {

// Each is in the file of its command's name. They are declared here so that a new one recompiles no other.
Action bench(Arguments& arguments, Common& common);
Action check(Arguments& arguments, Common& common);
Action demo(Arguments& arguments, Common& common);
Action devices(Arguments& arguments, Common& common);
Action elevation(Arguments& arguments, Common& common);
Action export_store(Arguments& arguments, Common& common);
Action fuse(Arguments& arguments, Common& common);
Action import_cameras(Arguments& arguments, Common& common);
Action movie(Arguments& arguments, Common& common);
Action process(Arguments& arguments, Common& common);
Action project(Arguments& arguments, Common& common);
Action rays(Arguments& arguments, Common& common);
Action record(Arguments& arguments, Common& common);
Action refine(Arguments& arguments, Common& common);
Action report(Arguments& arguments, Common& common);
Action run_node(Arguments& arguments, Common& common);
Action screenshot(Arguments& arguments, Common& common);

std::span<const Command> all() {
    static constexpr std::array commands{
        Command{"demo", "Write the demo as videos, scene.toml and reference.csv", demo},
        Command{"process", "Run a scene without a window, and write what was found", process},
        Command{"export", "Write a store's tracks as CSV, KML or GeoJSON", export_store},
        Command{"report", "Write a store's results as one HTML page", report},
        Command{"record", "Save live cameras as a scene that replays", record},
        Command{"node", "Find the spots of cameras beside them, and publish those over MQTT", run_node},
        Command{"screenshot", "Draw one moment into a PNG file, or compare it with one", screenshot},
        Command{"movie", "Draw a stretch of time into an MP4 file, without a window", movie},
        Command{"import", "Turn another tool's calibration into a scene", import_cameras},
        Command{"refine", "Correct aims and clocks from what flew by, or poses from landmarks", refine},
        Command{"project", "Print the pixel at which a camera sees a point", project},
        Command{"check", "Open every source, and report faults and coverage", check},
        Command{"fuse", "Merge clouds and depth cameras into one .ply or .pcd file", fuse},
        Command{"elevation", "Give each pixel of a satellite image its height from a surface model", elevation},
        Command{"rays", "Sum the rays of a Pixeltovoxelprojector job, as its ray_voxel does", rays},
        Command{"devices", "List CUDA and Vulkan devices, and which can share memory", devices},
        Command{"bench", "Time each stage beside a textbook baseline", bench},
    };
    return commands;
}

void add_backend(Arguments& arguments, Common& common) {
    arguments.option("--backend", "cuda|cpu", "Where to compute; the default is CUDA if it works",
                     Arguments::Count::optional, [&common](const std::string& name) {
                         if (name != "cuda" && name != "cpu") throw UsageError("expected cuda or cpu, not " + name);
                         common.backend.name = name;
                     });
    arguments.number("--device", common.backend.device, 0, 1023, "N", "The CUDA device, as `devices` numbers them");
}

void add_vulkan_device(Arguments& arguments, Common& common) {
    arguments.number("--vulkan-device", common.vulkan_device, 0, 1023, "N",
                     "The Vulkan device that draws, as `devices` numbers them");
}

void add_store(Arguments& arguments, Common& common) {
    arguments.option("--store", "F.db", "Keep the results in this store, and not in the one beside the scene",
                     Arguments::Count::optional, [&common](const std::string& path) {
                         if (path.empty() || path == "-") throw UsageError("expected the name of a file");
                         common.store = path;
                     });
}

void add_scene(Arguments& arguments, Common& common, bool required) {
    using Count = Arguments::Count;
    arguments.option(
        "scene", "FILE",
        required ? "The scene file" : "The scene file, a volume, or for the window a store; the default is the demo",
        required ? Count::required : Count::optional, [&common](const std::string& path) {
            if (path.empty()) throw UsageError("the path is empty");
            common.scene = path;
        });
    arguments.option("--set", "KEY=VALUE", "Override the scene, such as motion.threshold=8", Count::any,
                     [&common](const std::string& assignment) {
                         if (assignment.find('=') == std::string::npos) throw UsageError("expected KEY=VALUE");
                         common.overrides.push_back(assignment);
                     });
    add_backend(arguments, common);
}

}  // namespace vs::commands
