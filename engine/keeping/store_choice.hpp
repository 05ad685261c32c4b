// Which store a run's results go into.
#pragma once

#include "store/store_writer.hpp"

namespace vs {

class Engine;

/// What tells each of the engine's recordings from any other, whatever it is called. Empty for live cameras.
std::vector<std::string> footage_of(Engine& engine);
/// It differs once other files have taken the place of the sources', or have joined them. It lists their folders.
std::string contents_of_sources(const Scene& scene);
/// It differs for scenes that may find other tracks.
std::string method_of(const Scene& scene, const std::string& contents_of_sources);
std::string method_of(const Scene& scene);
/// A word that differs where that or the footage does.
std::string signature_of(Engine& engine);
/// For all of the engine's footage.
AnalysisPlan plan_of(Engine& engine);

/// Throws an Error if the store has a writer, or holds the results of something else.
std::unique_ptr<StoreWriter> open_named_store(const Path& file, std::span<const std::string> footage);
/// The first of NAME.db, NAME.1.db, ... beside the scene NAME.toml that can take these results. If that folder cannot
/// be written, or the scene has no file, it is in the user's data folder.
std::unique_ptr<StoreWriter> open_usual_store(const Scene& scene, std::span<const std::string> footage);

}  // namespace vs
