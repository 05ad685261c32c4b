#include "io/demo/demo.hpp"

#include "app/commands/commands.hpp"
#include "app/terminal.hpp"

void vs::commands::demo(const Path& folder) {
    Progress progress;
    vs::demo::write(folder, [&](double share) {
        throw_if_stopped();
        progress.show(share);
    });
    say("Wrote the demo. Open it with: voxelscope " + (folder / "scene.toml").string());
}
