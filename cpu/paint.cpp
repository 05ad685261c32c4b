// Paints host images: one task takes rows of a camera's texels, or a run of bricks.
#include <algorithm>

#include <glm/common.hpp>

#include "core/stages/paint.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

struct HostSurfaces : Surfaces {
    explicit HostSurfaces(SurfaceSet images) : set(std::move(images)) {}
    SurfaceSet set;
};

/// For a value that is not negative. Rounds ties to even, as a GPU does; GLM rounds them up.
std::uint16_t half_of(float value) {
    // Adding 0.5 leaves exactly the bits of a subnormal half at the bottom of a float.
    if (value < 0x1p-14F) return static_cast<std::uint16_t>(bits_of(value + 0.5F));
    const std::uint32_t bits = bits_of(value) - ((127U - 15U) << 23U);
    return static_cast<std::uint16_t>((bits + 0xFFFU + (bits >> 13U & 1U)) >> 13U);
}

void paint_brick(const SurfaceSet& set, const Volume& volume, int brick) {
    std::uint16_t& shown = static_cast<std::uint16_t*>(set.bricks.host)[brick];
    if (volume.lit[brick] == 0 && shown == 0) return;
    const glm::ivec3 low = volume.brick_corner(brick);
    const glm::ivec3 high = glm::min(low + brick_side, volume.size);
    const float* values = volume.brick_values(brick);
    std::uint16_t largest = 0;  // half floats that are not negative sort as their bits do
    for (int z = low.z; z < high.z; ++z) {
        for (int y = low.y; y < high.y; ++y) {
            auto* row = row_of(static_cast<std::uint16_t*>(set.volume.host), volume.size.x, z * volume.size.y + y);
            for (int x = low.x; x < high.x; ++x) {
                const float value = values[slot_of({x, y, z})];
                const std::uint16_t texel = half_of(std::min(value, brightest_texel));
                row[x] = texel;
                largest = std::max(largest, texel);
            }
        }
    }
    shown = largest;
}

VS_VECTORISED void paint_row(const PaintJob& job, const Palette& palette, const SurfaceImage& picture,
                             const SurfaceImage& motion, int y) {
    const PaintJob own = job;  // a copy, which the stores below cannot alias
    const Palette colours = palette;
    const int width = picture.size.x;
    auto* texels = row_of(static_cast<std::uint32_t*>(picture.host), width, y);
    for (int x = 0; x < width; ++x) texels[x] = picture_texel(own.planes, colours, x, y);
    texels = row_of(static_cast<std::uint32_t*>(motion.host), width, y);
    for (int x = 0; x < width; ++x) texels[x] = motion_texel(own.motion, colours.shrink, x, y);
}

class CpuPaint final : public PaintKernels {
public:
    std::unique_ptr<Surfaces> attach(const SurfaceSet& set) override { return std::make_unique<HostSurfaces>(set); }

    std::span<const Canvas> open_extras(Surfaces& surfaces, PaintOrder /*order*/) override {
        canvases_.clear();
        for (const SurfaceImage& image : dynamic_cast<HostSurfaces&>(surfaces).set.extras)
            canvases_.push_back({0, image.host, image.size});
        return canvases_;
    }

    void write(Surfaces& surfaces, const Volume& volume, std::span<const PaintJob> cameras,
               PaintOrder /*order*/) override {
        const SurfaceSet& set = dynamic_cast<HostSurfaces&>(surfaces).set;
        for_each_index(volume.brick_count(), 64, [&](int brick) { paint_brick(set, volume, brick); });
        for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
            const SurfaceImage& picture = set.pictures[camera];
            const Palette palette(cameras[camera].planes, picture.size);
            for_each_index(picture.size.y, 16,
                           [&](int y) { paint_row(cameras[camera], palette, picture, set.motions[camera], y); });
        }
    }

private:
    std::vector<Canvas> canvases_;
};

}  // namespace

std::shared_ptr<PaintKernels> make_paint() {
    return std::make_shared<CpuPaint>();
}

}  // namespace vs::cpu
