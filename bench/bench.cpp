#include "bench/bench.hpp"

#include <algorithm>

#include "bench/cases/cases.hpp"
#include "core/base/error.hpp"

namespace vs::bench {
namespace {

constexpr int default_grid = 500;
constexpr int largest_quick_grid = 128;

Scale scale_for(const Options& options) {
    const bool on_gpu = options.cuda_device.has_value();
    const int width = options.width.value_or(on_gpu ? 7680 : 1920);
    Scale scale{
        options.cameras.value_or(on_gpu ? 10 : 4), {width, width * 9 / 16}, options.grid.value_or(default_grid)};
    scale.nodes = options.cameras.value_or(scale.nodes);
    scale.node_targets = options.targets.value_or(scale.node_targets);
    if (scale.cameras < 2 || scale.cameras > max_cameras) {
        throw Error("the benchmark takes 2 to {} cameras, not {}", max_cameras, scale.cameras);
    }
    if (scale.grid < 1 || scale.grid > max_grid_side) {
        throw Error("the benchmark takes a grid of 1 to {} voxels a side, not {}", max_grid_side, scale.grid);
    }
    return scale;
}

bool lists(const std::vector<std::string>& names, const std::string& name) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

}  // namespace

std::vector<std::string> case_names() {
    std::vector<std::string> names;
    for (const Case& entry : all_cases()) names.emplace_back(entry.name);
    return names;
}

void run(Backend& backend, const Options& options, const std::function<void(const Result&)>& report) {
    for (const std::string& name : options.only) {
        if (!lists(case_names(), name)) throw Error("there is no benchmark case \"{}\"", name);
    }
    const Scale scale = scale_for(options);
    const auto baseline = options.cuda_device ? make_cuda_baseline(*options.cuda_device) : make_cpu_baseline();
    const bool spare_time = !options.cuda_device && options.only.empty() && scale.grid > largest_quick_grid;
    Cases cases(backend, *baseline, scale, options.video, options.wall);
    for (const Case& entry : all_cases()) {
        if (!options.only.empty() && !lists(options.only, entry.name)) continue;
        Result result{.skipped = "its baseline is slow on a CPU with a grid this large; name it with --only to run it"};
        if (!entry.heavy || !spare_time) result = with_context(entry.name, [&] { return entry.measure(cases); });
        result.name = entry.name;
        report(result);
    }
}

}  // namespace vs::bench
