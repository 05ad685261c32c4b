// The passes of the baselines, each for one item. They share no formula with the product.
#pragma once

#include "bench/baseline/ranging.hpp"

namespace vs::bench {

struct ConvertColour : DepthWork {
    VS_HD void operator()(int at) const {
        rgba[at] = rgb[3 * at] | rgb[3 * at + 1] << 8U | rgb[3 * at + 2] << 16U | 0xFF000000U;
    }
};

struct ConvertDepth : DepthWork {
    VS_HD void operator()(int at) const {
        measured[at] = millimetres[at] == 0xFFFF ? 0 : static_cast<float>(millimetres[at]) * 0.001F;
    }
};

struct FilterDepth : DepthWork {
    VS_HD void operator()(int at) const {
        const int reach = filter.patch / 2;
        float sum = 0;
        int count = 0;
        for (int y = greater(at / size.x - reach, 0); y <= lesser(at / size.x + reach, size.y - 1); ++y) {
            for (int x = greater(at % size.x - reach, 0); x <= lesser(at % size.x + reach, size.x - 1); ++x) {
                const int other = y * size.x + x;
                if (measured[other] == 0 || previous[other] == 0) continue;
                sum += fabsf(measured[other] - previous[other]);
                ++count;
            }
        }
        const auto blend = static_cast<float>(filter.blend);
        const bool blends = measured[at] != 0 && previous[at] != 0 &&
                            sum / static_cast<float>(count) < static_cast<float>(filter.threshold_m);
        filtered[at] = blends ? blend * previous[at] + (1 - blend) * measured[at] : measured[at];
    }
};

struct ClearCount : FusionWork {
    VS_HD void operator()(int /*at*/) const { *kept_count = 0; }
};

struct MovePoint : FusionWork {
    VS_HD void operator()(int at) const {
        LidarPoint point = points[at];
        const glm::dvec3 world = rotation * glm::dvec3(point.x, point.y, point.z) + position;
        point.x = crop.contains(world) ? static_cast<float>(world.x) : NAN;
        point.y = static_cast<float>(world.y);
        point.z = static_cast<float>(world.z);
        moved[at] = point;
    }
};

struct KeepPoint : FusionWork {
    VS_HD void operator()(int at) const {
        const LidarPoint point = moved[at];
        if (std::isnan(point.x)) return;
#ifdef __CUDA_ARCH__
        const std::uint32_t place = atomicAdd(kept_count, 1);
#else
        const std::uint32_t place = (*kept_count)++;
#endif
        kept[place] = {point.x, point.y, point.z, point.intensity, point.id, point.red, point.green, point.blue, 0};
    }
};

struct ClearHeight : TerrainWork {
    VS_HD void operator()(int at) const { heights[at] = -INFINITY; }
};

struct DrawTriangle : TerrainWork {
    VS_HD void raise(int at, float height) const {
#ifdef __CUDA_ARCH__
        auto* word = reinterpret_cast<unsigned*>(heights + at);
        for (unsigned old = *word, assumed = ~old; old != assumed && float_of(old) < height;)
            old = atomicCAS(word, assumed = old, bits_of(height));
#else
        heights[at] = greater(heights[at], height);
#endif
    }

    VS_HD void operator()(int at) const {
        const int first = at / 2 / (side - 1) * side + at / 2 % (side - 1);
        const glm::dvec3 a = vertices[first];
        const glm::dvec3 b = vertices[first + (at % 2 == 0 ? 1 : side)];
        const glm::dvec3 c = vertices[first + side + 1];
        if (std::isnan(a.z + b.z + c.z)) return;
        const double area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
        const int right = lesser(static_cast<int>(greater(a.x, greater(b.x, c.x))) + 1, side - 1);
        const int bottom = lesser(static_cast<int>(greater(a.y, greater(b.y, c.y))) + 1, side - 1);
        for (int y = greater(static_cast<int>(lesser(a.y, lesser(b.y, c.y))), 0); y <= bottom; ++y) {
            for (int x = greater(static_cast<int>(lesser(a.x, lesser(b.x, c.x))), 0); x <= right; ++x) {
                const double v = ((x - a.x) * (c.y - a.y) - (c.x - a.x) * (y - a.y)) / area;
                const double w = ((b.x - a.x) * (y - a.y) - (x - a.x) * (b.y - a.y)) / area;
                if (v >= 0 && w >= 0 && v + w <= 1)
                    raise(y * side + x, static_cast<float>(a.z + v * (b.z - a.z) + w * (c.z - a.z)));
            }
        }
    }
};

/// `Device` has `each(count, pass)`, and `time_ms(work)` for work that calls it.
template <class Device>
class Textbook final : public RangingBaseline {
public:
    double depth(std::span<const DepthWork> cameras) override {
        return Device::time_ms([&] {
            for (const DepthWork& work : cameras) {
                Device::each(work.size.x * work.size.y, ConvertColour{work});
                Device::each(work.size.x * work.size.y, ConvertDepth{work});
                Device::each(work.size.x * work.size.y, FilterDepth{work});
            }
        });
    }
    double fusion(std::span<const FusionWork> clouds) override {
        return Device::time_ms([&] {
            Device::each(1, ClearCount{clouds[0]});
            for (const FusionWork& work : clouds) {
                Device::each(work.count, MovePoint{work});
                Device::each(work.count, KeepPoint{work});
            }
        });
    }
    double terrain(const TerrainWork& work) override {
        return Device::time_ms([&] {
            Device::each(square(work.side), ClearHeight{work});
            Device::each(2 * square(work.side - 1), DrawTriangle{work});
        });
    }
};

}  // namespace vs::bench
