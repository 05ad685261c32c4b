#include "app/window/alignment/problems.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/settings.hpp"
#include "scene/scene.hpp"

namespace vs {

std::vector<Problem> problems_in(const Scene& scene, std::span<const Finding> findings) {
    std::vector<Problem> problems;
    const bool has_unplaced = std::ranges::count(findings, Finding::Kind::unplaced, &Finding::kind) > 0;
    for (const Finding& finding : findings) {
        // That nothing is watched follows from those, and would be put down to missing frames.
        if (has_unplaced && finding.kind == Finding::Kind::blinded && !finding.camera) continue;
        // Their advice is for the command line, and the window has its own ways.
        std::string text = finding.text + ".";
        if (finding.kind == Finding::Kind::unplaced) text = "it is not placed.";
        if (finding.kind == Finding::Kind::unanchored) text = finding.text.substr(0, finding.text.find(';')) + ".";
        if (text.ends_with("?.")) text.pop_back();
        if (finding.camera) {
            text = fmt::format("{}: {}", scene.cameras[*finding.camera].name, text);
        } else {
            text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
        }
        problems.push_back({finding.severity == Finding::Severity::fault, finding.camera, std::move(text)});
    }
    return problems;
}

std::vector<Problem> problems_in(const Moment& now) {
    if (!now.findings) return {};
    const Scene& scene = *now.scene;
    std::vector<Problem> problems = problems_in(scene, *now.findings);
    // A depth camera needs no other.
    if (!scene.cameras.empty() && std::ranges::count_if(scene.cameras, has_source) < 2 &&
        std::ranges::none_of(scene.cameras, has_depth) && scene.settings->projection.mode != ProjectionMode::rays)
        problems.push_back({false, {}, "Nothing can light up until two cameras have a source."});
    return problems;
}

}  // namespace vs
