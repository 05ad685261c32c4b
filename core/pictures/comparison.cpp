#include "core/pictures/comparison.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace vs {
namespace {

// In levels from 0 to 255.
constexpr float visible_step = 10;
constexpr int foreign_step = 40;
/// A patch is so many foreign pixels in a square of 5 x 5.
constexpr int least_patch = 4;

std::size_t index_of(glm::ivec2 pixel, glm::ivec2 size) {
    return static_cast<std::size_t>(pixel.y) * static_cast<std::size_t>(size.x) + static_cast<std::size_t>(pixel.x);
}

template <class Visit>
void for_each_pixel(glm::ivec2 low, glm::ivec2 high, Visit&& visit) {
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x; x < high.x; ++x) visit(glm::ivec2(x, y));
    }
}

template <class Visit>
void for_each_near(glm::ivec2 pixel, int reach, glm::ivec2 size, Visit&& visit) {
    for_each_pixel(glm::max(pixel - reach, 0), glm::min(pixel + reach + 1, size), visit);
}

glm::ivec3 rgb_at(const Picture& picture, glm::ivec2 pixel) {
    const std::uint32_t packed = picture.pixels[index_of(pixel, picture.size)];
    return {packed & 0xFFU, packed >> 8U & 0xFFU, packed >> 16U & 0xFFU};
}

float luma_of(glm::vec3 rgb) {
    return glm::dot(rgb, {0.299F, 0.587F, 0.114F});
}

/// By the mean of 3 x 3 pixels. sRGB is already about even in lightness, and the eye is less keen on fine colour.
bool differs_visibly(const Picture& a, const Picture& b, glm::ivec2 pixel) {
    glm::ivec3 sum(0);
    for_each_near(pixel, 1, a.size, [&](glm::ivec2 near) { sum += rgb_at(a, near) - rgb_at(b, near); });
    const glm::vec3 mean = glm::vec3(sum) / 9.0F;
    const float luma = luma_of(mean);
    return glm::length(glm::vec3(luma, 0.4F * (mean.b - luma), 0.5F * (mean.r - luma))) > visible_step;
}

/// An edge that moves by up to a pixel takes only colours that lie between those around it.
bool is_foreign_to(const Picture& picture, glm::ivec2 pixel, glm::ivec3 rgb) {
    glm::ivec3 low(255);
    glm::ivec3 high(0);
    for_each_near(pixel, 1, picture.size, [&](glm::ivec2 near) {
        low = glm::min(low, rgb_at(picture, near));
        high = glm::max(high, rgb_at(picture, near));
    });
    const glm::ivec3 beyond = glm::max(low - rgb, rgb - high);
    return std::max({beyond.r, beyond.g, beyond.b}) > foreign_step;
}

}  // namespace

Comparison::Comparison(const Picture& a, const Picture& b)
    : visible(a.pixels.size()), foreign(a.pixels.size()), size(a.size) {
    if (a.size != b.size) throw std::logic_error("pictures of two sizes cannot be compared");
    std::vector<bool> lone(a.pixels.size());
    for_each_pixel({0, 0}, size, [&](glm::ivec2 pixel) {
        const glm::ivec3 one = rgb_at(a, pixel);
        const glm::ivec3 other = rgb_at(b, pixel);
        visible[index_of(pixel, size)] = differs_visibly(a, b, pixel);
        lone[index_of(pixel, size)] = one != other && (is_foreign_to(b, pixel, one) || is_foreign_to(a, pixel, other));
    });
    for_each_pixel({0, 0}, size, [&](glm::ivec2 pixel) {
        if (!lone[index_of(pixel, size)]) return;
        int count = 0;
        for_each_near(pixel, 2, size, [&](glm::ivec2 near) { count += lone[index_of(near, size)] ? 1 : 0; });
        foreign[index_of(pixel, size)] = count >= least_patch;
    });
}

double Comparison::visible_share() const {
    return static_cast<double>(std::count(visible.begin(), visible.end(), true)) / static_cast<double>(visible.size());
}

bool Comparison::is_alike() const {
    return visible_share() <= tolerated_share && std::find(foreign.begin(), foreign.end(), true) == foreign.end();
}

std::string Comparison::describe() const {
    std::string words = fmt::format("{:.3f} % of the pixels differ visibly", 100 * visible_share());
    if (const auto first = std::find(foreign.begin(), foreign.end(), true); first != foreign.end()) {
        const auto index = first - foreign.begin();
        words += fmt::format(", and at {}, {} one picture shows something that the other does not", index % size.x,
                             index / size.x);
    }
    return words;
}

Picture Comparison::marked_on(const Picture& picture) const {
    constexpr int outline_px = 10;
    // The distance to the nearest patch along the longer axis, from one sweep down and one up.
    std::vector<std::uint8_t> distances(foreign.size(), outline_px + 1);
    for (const bool is_upwards : {false, true}) {
        for_each_pixel({0, 0}, size, [&](glm::ivec2 step) {
            const glm::ivec2 pixel = is_upwards ? size - 1 - step : step;
            std::uint8_t& own = distances[index_of(pixel, size)];
            if (foreign[index_of(pixel, size)]) own = 0;
            for_each_near(pixel, 1, size, [&](glm::ivec2 near) {
                own = std::min<std::uint8_t>(own, distances[index_of(near, size)] + 1);
            });
        });
    }
    Picture marked{size};
    marked.pixels.reserve(foreign.size());
    for_each_pixel({0, 0}, size, [&](glm::ivec2 pixel) {
        const std::size_t index = index_of(pixel, size);
        const std::uint32_t grey = static_cast<std::uint32_t>(luma_of(rgb_at(picture, pixel)) / 2) * 0x010101U;
        const std::uint32_t around = distances[index] == outline_px ? 0x00FFFFU : grey;
        marked.pixels.push_back(0xFF000000U | (visible[index] || foreign[index] ? 0x0000FFU : around));
    });
    return marked;
}

}  // namespace vs
