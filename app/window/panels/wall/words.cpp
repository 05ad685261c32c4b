// What the wall says of a spot and of a pixel.
#include <algorithm>

#include <fmt/ranges.h>

#include "app/window/panels/wall/tile.hpp"
#include "core/results/moment.hpp"
#include "core/settings.hpp"
#include "scene/calibrated.hpp"
#include "scene/settings_table.hpp"

namespace vs::panels {
namespace {

std::string names_of(const Scene& scene, CameraSet cameras) {
    std::vector<std::string_view> names;
    for (std::size_t index = 0; index < scene.cameras.size(); ++index) {
        if (cameras[index]) names.emplace_back(scene.cameras[index].name);
    }
    if (names.empty()) return "another camera";
    return names.size() > 3 ? fmt::format("{} other cameras", names.size()) : fmt::format("{}", fmt::join(names, ", "));
}

std::string reason_for(const Scene& scene, const CameraSpots::Spot& spot) {
    const std::string partners = names_of(scene, spot.partners);
    const auto label = [](std::string_view name) { return setting_named(name).label; };
    const auto ruled_out = [&](std::string_view why, std::string_view name) {
        return fmt::format("it is followed, but {}. See \"{}\" under Settings", why, label(name));
    };
    const Settings& settings = *scene.settings;
    if (std::ranges::count_if(scene.cameras, takes_part) < 2) return "it takes two cameras that are placed and on";
    switch (spot.fate) {
        case Fate::lone:
            return "it is in no trail. A trail starts from three spots in a line";
        case Fate::young:
            return "its trail is still too short to be compared";
        case Fate::part:
            return "it is a piece of something larger, such as a blade or a branch";
        case Fate::still:
            return "its trail goes nowhere, as with leaves or flicker";
        case Fate::unmatched:
            return "no other camera has a trail that moves along with it. If they should see it, check their "
                   "thresholds, aims and clocks";
        case Fate::could_be_chance:
            return fmt::format("it agrees with {}, but so far that could be chance. \"{}\" sets how sure it must be",
                               partners, label("projection.false_alarms"));
        case Fate::too_brief:
            return fmt::format("it agrees with {}, but not yet for long enough. See \"{}\" under Settings", partners,
                               label("targets.patience"));
        case Fate::refused:
            return fmt::format("it agrees with {} now, but followed back it does not, or runs into another track",
                               partners);
        case Fate::too_few_cameras:
            return ruled_out(fmt::format("fewer than {} cameras see it", settings.projection.cameras_for_track()),
                             "projection.min_cameras");
        case Fate::too_large:
            return ruled_out(fmt::format("is larger than {:g} m", settings.targets.max_size), "targets.max_size");
        case Fate::too_fast:
            return ruled_out(fmt::format("is faster than {:g} m/s", settings.targets.max_speed), "targets.max_speed");
        case Fate::outside:
            return ruled_out("is outside the volume", "volume.outside");
        case Fate::tracked:
            break;
    }
    return {};
}

}  // namespace

std::string describe_fate(const Moment& now, const CameraSpots::Spot& spot) {
    if (spot.fate != Fate::tracked) return fmt::format("No track: {}.", reason_for(*now.scene, spot));
    return spot.partners.none() ? "Part of a track, which no other camera sees now."
                                : fmt::format("Part of a track, with {}.", names_of(*now.scene, spot.partners));
}

std::string describe_reading(const Moment& now, const CameraPixel& at, const PixelReading& reading) {
    std::string words = fmt::format("{}, {}    level {:.4g}", at.pixel.x, at.pixel.y, reading.level);
    if (static_cast<float>(reading.code) != reading.level) words += fmt::format(" (code {})", reading.code);
    if (!std::isnan(reading.change)) {
        const char* verdict = reading.is_masked ? "masked" : (reading.motion > 0 ? "passed" : "not passed");
        words += fmt::format("    change {:+.3g}, limit {:.3g}: {}", reading.change, reading.limit, verdict);
    }
    if (!std::isnan(reading.noise)) words += fmt::format("    noise {:.2g}", reading.noise);
    if (!std::isnan(reading.background)) words += fmt::format("    background {:.3g}", reading.background);
    if (!has_depth(now.scene->cameras[at.camera])) return words;
    const auto metres = [](float depth_m) { return std::isnan(depth_m) ? "none" : fmt::format("{:.3f} m", depth_m); };
    return words + fmt::format("    raw depth {}    filtered {}", metres(reading.raw_depth_m), metres(reading.depth_m));
}

}  // namespace vs::panels
