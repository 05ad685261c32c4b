#include "scene/file/site.hpp"

#include <array>

#include <fmt/core.h>

#include "scene/file/part.hpp"

namespace vs {

Geodetic read_geodetic(const Fields& fields, std::string_view key) {
    const std::vector<double> values = fields.numbers(key, 3, -1e5, 1e8);
    if (std::abs(values[0]) > 90) {
        fields.fail(key, fmt::format("starts with a latitude, from -90 to 90, not {}; the order is latitude, "
                                     "longitude, height",
                                     values[0]));
    }
    if (values[1] < -180 || values[1] > 360)
        fields.fail(key, fmt::format("needs a longitude from -180 to 360, not {}", values[1]));
    return {values[0], values[1], values[2]};
}

std::optional<GeoSite> read_site(const Fields& root) {
    if (!root.has("site")) return std::nullopt;
    const Fields fields = root.table("site");
    fields.allow_only(std::to_array<std::string_view>({"origin"}));
    return GeoSite{read_geodetic(fields, "origin")};
}

std::string geodetic_text(const Geodetic& place) {
    using toml_text::real;
    return fmt::format("[{}, {}, {}]", real(place.latitude, 10), real(place.longitude, 10), real(place.height, 5));
}

ScenePart site_part() {
    return {
        .tables = {"site"},
        .read = [](const Fields& root, Scene& scene) { scene.site = read_site(root); },
        .write =
            [](const Scene& scene, std::vector<Group>& groups) {
                groups.push_back({"site", {}, {{"origin", scene.site ? geodetic_text(scene.site->origin) : ""}}});
            },
    };
}

}  // namespace vs
