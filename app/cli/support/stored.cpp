#include "app/cli/support/stored.hpp"

#include "app/cli/support/terminal.hpp"
#include "core/base/error.hpp"
#include "engine/sources/overwriting.hpp"
#include "engine/tools/export_store.hpp"
#include "scene/scene.hpp"

namespace vs {

void check_output_of(TrackStore& store, const Path& file, Output kind) {
    std::error_code ignored;
    if (equivalent(file, store.file(), ignored)) throw Error("cannot write {}: it is the store", file.string());
    check_output(store.scene(), file, kind);
}

void sum_up(TrackStore& store, const TrackStore::Counts& counts, bool with_rejected) {
    if (const std::string partial = describe_if_partial(store); !partial.empty()) warn(partial);
    const std::int64_t left_out = with_rejected ? 0 : counts.rejected;
    const std::int64_t written = counts.tracks - left_out;
    say(fmt::format("{} {}{}", written, written == 1 ? "track" : "tracks",
                    left_out > 0 ? fmt::format(", and {} rejected left out", left_out) : ""));
}

}  // namespace vs
