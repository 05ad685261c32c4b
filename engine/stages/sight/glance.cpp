#include "engine/stages/sight/glance.hpp"

#include <algorithm>
#include <cmath>

namespace vs {
namespace {

using Run = std::array<float, PictureSample::longest_run>;

struct Middle {
    float centre = 0, spread = 0;
};

/// The mean, and the mean distance from it, with outliers pulled in.
Middle middle_of(std::span<const float> values) {
    const auto count = static_cast<float>(values.size());
    Middle middle;
    float reach = INFINITY;
    for (int round = 0; round < 4; ++round) {
        float sum = 0;
        for (const float value : values) sum += std::clamp(value - middle.centre, -reach, reach);
        middle.centre += sum / count;
        sum = 0;
        for (const float value : values) sum += std::min(std::abs(value - middle.centre), reach);
        middle.spread = sum / count;
        reach = 2.5F * middle.spread;
    }
    return middle;
}

/// The covariance of the two runs' steps over four pixels, which an even slope does not enter.
float shared_detail(const Run& before, const Run& now, std::size_t length) {
    constexpr std::size_t width = 6;
    if (length <= width) return 0;
    const auto step = [](const Run& run, std::size_t at) {
        return (run[at] + run[at + 1] - run[at + 4] - run[at + 5]) / 2;
    };
    float sum_before = 0;
    float sum_now = 0;
    float products = 0;
    for (std::size_t at = 0; at + width <= length; ++at) {
        sum_before += step(before, at);
        sum_now += step(now, at);
        products += step(before, at) * step(now, at);
    }
    const auto count = static_cast<float>(length - width + 1);
    return (products - sum_before * sum_now / count) / count;
}

Excerpt row_excerpt(glm::ivec2 size, int index) {
    return {{0, size.y * (2 * index + 1) / (2 * PictureSample::rows)}, {size.x, 1}};
}

}  // namespace

void PictureSample::order(Cutouts& cutouts, const Frame& frame) {
    for (int index = 0; index < rows; ++index) cutouts.order(frame, row_excerpt(frame.planes.size, index));
}

PictureSample::PictureSample(const Cutouts& cutouts, const Frame& frame)
    : columns(std::clamp(frame.planes.size.x / 16, 1, most_columns)),
      run(std::min(frame.planes.size.x / columns, longest_run)),
      levels(frame.planes.levels) {
    const Planes& planes = frame.planes;
    auto cell = codes.begin();
    for (int index = 0; index < rows; ++index) {
        const std::uint8_t* row = cutouts.of(frame, row_excerpt(planes.size, index)).luma;
        for (int column = 0; column < columns; ++column, ++cell) {
            const int start = (planes.size.x * (2 * column + 1) / columns - run) / 2;
            for (int x = 0; x < run; ++x)
                (*cell)[static_cast<std::size_t>(x)] = static_cast<std::uint16_t>(planes.sample(row, start + x));
        }
    }
}

Shade PictureSample::shade() const {
    int low = INT32_MAX;
    int high = 0;
    for (const auto& cell : std::span(codes).first(static_cast<std::size_t>(rows) * columns)) {
        const auto [least, most] = std::ranges::minmax(std::span(cell).first(static_cast<std::size_t>(run)));
        low = std::min<int>(low, least);
        high = std::max<int>(high, most);
        // Even a night sky has more noise than two grey levels.
        if (static_cast<float>(high - low) > 2 * (levels.bright - levels.dark) / 255) return Shade::other;
    }
    const float level = (static_cast<float>(low) - levels.black) / (levels.white - levels.black);
    return level < 0.08F ? Shade::black : (level > 0.9F ? Shade::white : Shade::other);
}

Glance::Glance(const PictureSample& before, const PictureSample& now)
    : columns(static_cast<std::size_t>(now.columns)), cells(columns * PictureSample::rows), shade(now.shade()) {
    const auto length = static_cast<std::size_t>(now.run);
    const float levels_a_code = 255 / (now.levels.bright - now.levels.dark);
    for (std::size_t cell = 0; cell < cells; ++cell) {
        Run was{};
        Run is{};
        Run change{};
        for (std::size_t x = 0; x < length; ++x) {
            was[x] = (static_cast<float>(before.codes[cell][x]) - now.levels.dark) * levels_a_code;
            is[x] = (static_cast<float>(now.codes[cell][x]) - now.levels.dark) * levels_a_code;
            change[x] = is[x] - was[x];
        }
        const Middle of_before = middle_of(std::span(was).first(length));
        const Middle of_change = middle_of(std::span(change).first(length));
        level[cell] = of_before.centre + of_change.centre;
        contrast[cell] = of_before.spread;
        shift[cell] = of_change.centre;
        spread[cell] = of_change.spread;
        detail[cell] = shared_detail(was, is, length);
        is_copy = is_copy && before.codes[cell] == now.codes[cell];
    }
}

}  // namespace vs
