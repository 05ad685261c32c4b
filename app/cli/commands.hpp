// Each command declares its arguments and returns its work, which throws an Error on a fault in the input or the
// machine.
#pragma once

#include <span>

#include "app/cli/support/arguments.hpp"
#include "core/base/files.hpp"
#include "engine/backends.hpp"

namespace vs::commands {

/// What may stand before a command's name as well as after it.
struct Common {
    Path scene;  ///< Empty for the demo.
    std::vector<std::string> overrides;
    BackendRequest backend;
    std::optional<int> vulkan_device;
    std::optional<Path> store;
};

using Action = std::function<void()>;

struct Command {
    const char* name;
    const char* description;
    Action (*declare)(Arguments&, Common&);
};

/// --backend and --device.
void add_backend(Arguments& arguments, Common& common);
/// --vulkan-device, for what draws.
void add_vulkan_device(Arguments& arguments, Common& common);
/// --store, for what keeps results.
void add_store(Arguments& arguments, Common& common);
/// The scene, --set, and the backend's options.
void add_scene(Arguments& arguments, Common& common, bool required);

std::span<const Command> all();
/// What runs without a command.
Action window(Arguments& arguments, Common& common);

}  // namespace vs::commands
