#include "demo/backdrop.hpp"

#include <algorithm>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "demo/land.hpp"
#include "demo/noise.hpp"
#include "demo/sky.hpp"

namespace vs::demo {
namespace {

constexpr float fixed_per_code = 16;
constexpr float grain_sigma = 1.1F;
constexpr std::uint32_t grain_offsets = 1U << 15U;

/// A smooth function of the pixel, evaluated every `step` pixels and interpolated between.
template <class Value>
class Lattice {
public:
    template <class Function>
    Lattice(glm::ivec2 picture, int step, const Function& function)
        : size_(picture / step + 2), per_pixel_(1.0F / static_cast<float>(step)), last_(picture - 1) {
        values_.reserve(size_.x * size_.y);
        for (int y = 0; y < size_.y; ++y) {
            for (int x = 0; x < size_.x; ++x) values_.push_back(function(glm::vec2(x * step, y * step)));
        }
    }

    Value operator()(glm::vec2 pixel) const {
        const glm::vec2 at = glm::vec2(clamped(pixel.x, 0.0F, last_.x), clamped(pixel.y, 0.0F, last_.y)) * per_pixel_;
        const glm::ivec2 whole(at);
        const glm::vec2 part = at - glm::vec2(whole);
        const Value* top = &values_[whole.y * size_.x + whole.x];
        const Value upper = top[0] + part.x * (top[1] - top[0]);
        const Value lower = top[size_.x] + part.x * (top[size_.x + 1] - top[size_.x]);
        return upper + part.y * (lower - upper);
    }

private:
    glm::ivec2 size_;
    float per_pixel_;
    glm::vec2 last_;
    std::vector<Value> values_;
};

float luma_of(glm::vec3 colour) {
    return glm::dot(colour, {0.2126F, 0.7152F, 0.0722F});
}

std::uint8_t chroma_code(float difference) {
    return static_cast<std::uint8_t>(128.5F + 224 * difference);
}

/// Clouds that really drifted could not loop. Instead their edges get a pair of filters in quadrature along the
/// wind: turning from one to the other looks like steady motion, yet goes nowhere. Returns the pair, in codes.
glm::vec2 ripple(const Lattice<glm::vec3>& sky, glm::vec2 pixel, glm::vec2 downwind) {
    constexpr float limit = 4;  // slow enough for a background model to follow
    const float here = luma_of(sky(pixel));
    const float ahead = luma_of(sky(pixel + downwind));
    const float behind = luma_of(sky(pixel - downwind));
    const glm::vec2 pair = 70.0F * glm::vec2(2 * here - ahead - behind, behind - ahead);
    return pair * (limit / std::sqrt(limit * limit + glm::dot(pair, pair)));
}

std::vector<std::int16_t> make_grain(std::size_t count) {
    std::vector<std::int16_t> grain(count);
    for (std::uint32_t index = 0; index < count; ++index) {
        // Three uniform values add up to a bell of deviation 1 / 2.
        const float bell = random_share(3 * index) + random_share(3 * index + 1) + random_share(3 * index + 2) - 1.5F;
        grain[index] = static_cast<std::int16_t>(std::lround(2 * bell * grain_sigma * fixed_per_code));
    }
    return grain;
}

}  // namespace

Backdrop::Backdrop(const Camera& camera)
    : size_(camera.lens.size),
      mean_(size_.x * size_.y),
      grain_(make_grain(grain_offsets + size_.x)),
      cosine_(mean_.size()),
      sine_(mean_.size()),
      cb_(mean_.size() / 4),
      cr_(mean_.size() / 4) {
    const Lattice<glm::vec3> rays(size_, 8, [&](glm::vec2 pixel) { return glm::vec3(camera.ray(pixel).value()); });
    const Lattice<glm::vec3> sky(size_, 2, [&](glm::vec2 pixel) { return sky_colour(rays(pixel)); });
    const Lattice<glm::vec2> ripples(size_, 3, [&](glm::vec2 pixel) {
        const glm::vec3 ray = rays(pixel);
        const glm::dvec3 blown = ray + std::max(ray.z, 0.0F) * glm::vec3(0.028F, 0.012F, 0);
        return ripple(sky, pixel, camera.project(camera.pose.position + blown).value() - pixel);
    });

    for (int y = 0; y < size_.y; ++y) {
        for (int x = 0; x < size_.x; ++x) {
            const glm::vec2 pixel(x, y);
            const int index = y * size_.x + x;
            glm::vec3 colour = sky(pixel);
            if (const glm::vec3 ray = rays(pixel); ray.z < skyline_height) {
                colour = land_colour(colour, camera.pose.position, ray);
            } else {
                const glm::vec2 pair = fixed_per_code * ripples(pixel);
                cosine_[index] = static_cast<std::int8_t>(pair.x);
                sine_[index] = static_cast<std::int8_t>(pair.y);
            }
            const float luma = luma_of(colour);
            mean_[index] = static_cast<std::int16_t>(fixed_per_code * (16.5F + 219 * luma));
            if (x % 2 != 0 || y % 2 != 0) continue;
            const int chroma = y / 2 * (size_.x / 2) + x / 2;
            cb_[chroma] = chroma_code((colour.b - luma) / 1.8556F);
            cr_[chroma] = chroma_code((colour.r - luma) / 1.5748F);
        }
    }
}

void Backdrop::expose(double phase, std::uint32_t seed, std::span<std::uint8_t> luma) const {
    const auto cos_128 = static_cast<std::int16_t>(128 * std::cos(phase));
    const auto sin_128 = static_cast<std::int16_t>(128 * std::sin(phase));
    const int width = size_.x;
    for (int y = 0; y < size_.y; ++y) {
        const std::int16_t* mean = &mean_[y * width];
        const std::int8_t* cosine = &cosine_[y * width];
        const std::int8_t* sine = &sine_[y * width];
        const std::int16_t* grain = &grain_[scramble(scramble(seed) + y) % grain_offsets];
        std::uint8_t* row = &luma[y * width];
        // Sums are kept to 16 bits for the vectoriser. Limited range leaves room for the ripple and the grain.
        for (int x = 0; x < width; ++x) {
            const auto wave = static_cast<std::int16_t>(cosine[x] * cos_128 + sine[x] * sin_128);
            row[x] = static_cast<std::uint8_t>(static_cast<std::int16_t>(mean[x] + grain[x] + (wave >> 7)) >> 4);
        }
    }
}

}  // namespace vs::demo
