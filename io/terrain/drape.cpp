#include "io/terrain/drape.hpp"

#include <algorithm>
#include <optional>

#include <glm/common.hpp>

#include "core/base/error.hpp"
#include "core/stages/paint.hpp"

namespace vs {
namespace {

constexpr int longest_drape = 2048;
constexpr int longest_image = 4096;

/// Between cells. The nearest one's if any of them is no-data.
double height_between(const SurfaceModel& model, glm::dvec2 at) {
    const glm::ivec2 cell = glm::min(glm::ivec2(at), model.size() - 2);
    const glm::dvec2 share = at - glm::dvec2(cell);
    const auto along = [&](int y) {
        return glm::mix<double>(model.height(cell.x, y), model.height(cell.x + 1, y), share.x);
    };
    const double height = glm::mix(along(cell.y), along(cell.y + 1), share.y);
    const glm::ivec2 nearest = at + 0.5;
    return std::isnan(height) ? model.height(nearest.x, nearest.y) : height;
}

/// Where each pixel of the drape is in the image; NaN outside it.
std::vector<glm::vec2> places_in(const RasterFile& image, const SurfaceModel& model, bool is_on_earth, int factor) {
    std::optional<Rpc> rpc;
    std::vector<glm::dvec2> lattice = model.lattice();
    const Metadata metadata = image.is_on_earth() ? Metadata() : image.rpc();
    with_context(image.path().string(), [&] {
        if (!metadata.empty()) rpc.emplace(metadata);
        if (!rpc && !image.has_geotransform()) throw Error("it has neither an RPC nor a geotransform to place it by");
        if (is_on_earth != (rpc || image.is_on_earth()))
            throw Error("of it and the terrain, only one has a coordinate system");
    });
    if (!rpc) image.from_map(lattice);
    const glm::ivec2 size = (model.size() - 1) * factor + 1;
    const glm::dvec2 end = glm::dvec2(image.size()) - 0.5;
    std::vector<glm::vec2> places;
    places.reserve(RasterWindow{.count = size}.cells());
    double height = NAN;
    for (int index = 0; index < size.x * size.y; ++index) {
        const glm::dvec2 at = glm::dvec2(index % size.x, index / size.x) / static_cast<double>(factor);
        glm::dvec2 place = model.interpolate(lattice, at);
        // No-data takes the last height, as filtering and a thinned mesh both reach into it.
        if (const double own = height_between(model, at); !std::isnan(own)) height = own;
        if (rpc) place = rpc->project({place.y, place.x, height});
        const bool is_inside = place.x > -0.5 && place.y > -0.5 && place.x < end.x && place.y < end.y;
        places.push_back(is_inside ? glm::vec2(place) : glm::vec2(NAN));
    }
    return places;
}

/// The values that become black and white.
glm::vec2 range_of(const std::vector<std::vector<float>>& bands) {
    std::vector<float> some;
    for (const std::vector<float>& band : bands) {
        for (std::size_t index = 0; index < band.size(); index += band.size() / 20011 + 1) {
            if (!std::isnan(band[index])) some.push_back(band[index]);
        }
    }
    if (some.empty()) return {0, 1};
    std::ranges::sort(some);
    const float low = some[some.size() / 100];
    return {low, std::max(some[some.size() - 1 - some.size() / 100], low + 1e-6F + 1e-6F * std::abs(low))};
}

}  // namespace

Picture drape(const SurfaceModel& model, bool is_on_earth, const RasterFile& image, const Picture& relief) {
    const int factor = std::clamp(longest_drape / std::max(model.size().x, model.size().y), 1, 16);
    const std::vector<glm::vec2> places = places_in(image, model, is_on_earth, factor);
    glm::ivec2 low = image.size();
    glm::ivec2 high(-1);
    for (const glm::vec2 place : places) {
        if (std::isnan(place.x)) continue;
        low = glm::min(low, glm::ivec2(place + 0.5F));
        high = glm::max(high, glm::ivec2(place + 0.5F));
    }
    high = glm::min(high, image.size() - 1);
    if (high.x < low.x || high.y < low.y) throw Error("{}: it shows no part of the terrain", image.path().string());
    const int step = divide_up(std::max(high.x - low.x, high.y - low.y) + 1, longest_image);
    const RasterWindow window{low, (high - low) / step + 1, step};
    std::vector<std::vector<float>> bands(image.bands() >= 3 ? 3 : 1);
    for (std::size_t band = 0; band < bands.size(); ++band) bands[band] = image.read(static_cast<int>(band), window);
    const glm::vec2 range = image.has_bytes() ? glm::vec2(0, 255) : range_of(bands);

    Picture picture{(model.size() - 1) * factor + 1};
    picture.pixels.reserve(places.size());
    for (const glm::vec2 place : places) {
        const auto index = static_cast<int>(picture.pixels.size());
        const glm::ivec2 cell = (glm::ivec2(index % picture.size.x, index / picture.size.x) + factor / 2) / factor;
        glm::vec3 colour(NAN);
        for (std::size_t part = 0; part < 3 && !std::isnan(place.x); ++part) {
            const glm::ivec2 at = glm::min((glm::ivec2(place + 0.5F) - low + step / 2) / step, window.count - 1);
            colour[static_cast<int>(part)] = row_of(bands[part % bands.size()].data(), window.count.x, at.y)[at.x];
        }
        if (std::isnan(colour.x + colour.y + colour.z)) {
            picture.pixels.push_back(row_of(relief.pixels.data(), relief.size.x, cell.y)[cell.x]);
            continue;
        }
        // Short of white, so that the volume stands out.
        const glm::ivec3 level = 204.0F * glm::clamp((colour - range.x) / (range.y - range.x), 0.0F, 1.0F) + 0.5F;
        picture.pixels.push_back(pack_rgba(level.x, level.y, level.z, 255));
    }
    return picture;
}

}  // namespace vs
