// What a view can ask of a camera's pixels: their values, a histogram of their change, and the texels of a pane. None
// of it is kept by the motion stage, so it is worked out again here, and only for the pixels that are asked for.
#pragma once

#include "core/backend/cutouts.hpp"
#include "core/results/inspection.hpp"
#include "core/stages/background.hpp"
#include "core/stages/depth.hpp"
#include "core/stages/paint.hpp"

namespace vs {

/// One camera's pixels, as the stages have left them.
struct Inspected {
    MotionJob job;  ///< Only `now` is set unless it `has_motion`.
    MotionModel model = MotionModel::background;
    bool has_motion = false;
    RgbdJob depth;  ///< Without `metres`, it has none.

    [[nodiscard]] VS_HD glm::ivec2 size() const { return job.now.size; }
    [[nodiscard]] VS_HD float levels_a_code() const { return 255 / (job.now.levels.white - job.now.levels.black); }
    [[nodiscard]] VS_HD bool has(Signal signal) const {
        if (signal == Signal::frame) return job.now.luma != nullptr;
        if (signal == Signal::raw_depth || signal == Signal::depth) return depth.metres != nullptr;
        if (signal == Signal::noise) return has_motion && model == MotionModel::background;
        return has_motion && (signal != Signal::background || model != MotionModel::none);
    }
};

VS_HD Texture texture_at(const Planes& planes, glm::ivec2 pixel) {
    int centre = 0;
    int surround = 0;
    glm::ivec2 slope(0);
    const auto weight = [](int offset) { return magnitude(offset) == surround_reach ? 1 : 2; };
    for (int dy = -surround_reach; dy <= surround_reach; ++dy) {
        const std::uint8_t* row = row_of(planes.luma, planes.luma_pitch, clamped(pixel.y + dy, 0, planes.size.y - 1));
        const auto at = [&](int dx) { return planes.sample(row, clamped(pixel.x + dx, 0, planes.size.x - 1)); };
        int wide = 0;
        for (int dx = -surround_reach; dx <= surround_reach; ++dx) wide += weight(dx) * at(dx);
        surround += weight(dy) * wide;
        if (magnitude(dy) > 1) continue;
        const int narrow = at(-1) + 2 * at(0) + at(1);
        centre += (2 - magnitude(dy)) * narrow;
        slope += glm::ivec2((2 - magnitude(dy)) * (at(1) - at(-1)), dy * narrow);
    }
    return Texture::of(centre, surround, slope.x, slope.y);
}

VS_HD void read_background(const Inspected& camera, glm::ivec2 pixel, bool with_change, PixelReading& reading) {
    const MotionJob& job = camera.job;
    const Texture now = with_change || job.rule.first ? texture_at(job.now, pixel) : Texture{};
    // A first frame is its own background, which is not written while that frame is only previewed.
    TileState tile;
    int mean = now.contrast;
    if (!job.rule.first) {
        tile = TileState::of(words_of_row(job, pixel.y / tile_side)[pixel.x / tile_side]);
        mean = steps_of_row(job, pixel.y)[pixel.x] * (1 << tile.shift);
    }
    const int sigma = tile.sigma(job.rule);
    const float unit = camera.levels_a_code() / fixed_one;
    reading.background = unit * static_cast<float>(mean);
    reading.noise = unit * static_cast<float>(sigma);
    if (!with_change) return;
    const int change = now.contrast - mean;
    const int leeway = leeway_of(now, mean);
    reading.change = unit * static_cast<float>(change);
    reading.limit = unit * static_cast<float>(tile.least_limit(job.rule) + job.rule.leeway * leeway);
    const int beyond = magnitude(change) - leeway - (1 << tile.shift);
    reading.sigmas = static_cast<float>(greater(beyond, 0)) / static_cast<float>(sigma);
}

/// Under the `background` model the change takes 81 samples, so it can be left out.
VS_HD PixelReading read_pixel(const Inspected& camera, glm::ivec2 pixel, bool with_change = true) {
    const MotionJob& job = camera.job;
    const Planes& now = job.now;
    const auto level_of = [&](int code) {
        return (static_cast<float>(code) - now.levels.black) * camera.levels_a_code();
    };
    PixelReading reading;
    reading.code = now.sample(row_of(now.luma, now.luma_pitch, pixel.y), pixel.x);
    reading.level = level_of(reading.code);
    if (const RgbdJob& depth = camera.depth; depth.metres != nullptr) {
        const int x = mask_index(pixel.x, now.size.x, depth.depth.size.x);
        const int y = mask_index(pixel.y, now.size.y, depth.depth.size.y);
        if (depth.measured(x, y) > 0) reading.raw_depth_m = depth.measured(x, y);
        if (depth.metres[depth.index(x, y)] > 0) reading.depth_m = depth.metres[depth.index(x, y)];
    }
    if (!camera.has_motion) return reading;
    reading.motion = job.map.pixel(pixel.x, pixel.y);
    reading.is_masked = job.mask.hides(pixel.x, pixel.y);
    if (camera.model == MotionModel::background) {
        read_background(camera, pixel, with_change, reading);
    } else if (camera.model == MotionModel::difference) {
        const int before = now.sample(row_of(job.before, job.before_pitch, pixel.y), pixel.x);
        reading.background = level_of(before);
        reading.change = static_cast<float>(reading.code - before) * camera.levels_a_code();
        reading.limit = static_cast<float>(job.rule.threshold) * camera.levels_a_code();
    } else {
        reading.change = greater(reading.level, 0.0F);
        reading.limit = level_of(job.rule.threshold + job.rule.dark);
    }
    return reading;
}

VS_HD float value_of(const PixelReading& reading, Signal signal) {
    switch (signal) {
        case Signal::frame:
            return reading.level;
        case Signal::background:
            return reading.background;
        case Signal::change:
            return reading.change;
        case Signal::noise:
            return reading.noise;
        case Signal::passed:
            return reading.motion > 0 ? static_cast<float>(reading.motion) : NAN;
        case Signal::raw_depth:
            return reading.raw_depth_m;
        case Signal::depth:
            return reading.depth_m;
    }
    return NAN;
}

/// The pixels from `low` up to, and not including, `high`. There is at least one.
struct PixelBox {
    glm::ivec2 low{0}, high{0};

    [[nodiscard]] VS_HD glm::ivec2 middle() const { return (low + high - 1) / 2; }
    bool operator==(const PixelBox&) const = default;
};

/// The pixels whose middles lie under a texel, or the one under its middle if it is smaller than a pixel.
VS_HD PixelBox pixels_under(const PictureMap& map, glm::ivec2 size, int x, int y) {
    const glm::dvec2 middle = map.to_picture(x + 0.5, y + 0.5);
    const double reach = greater(0.5 * map.step(), 0.5);
    const auto edge = [](double at, int least, int most) { return clamped(static_cast<int>(at + 0.5), least, most); };
    const glm::ivec2 low(edge(middle.x - reach, 0, size.x - 1), edge(middle.y - reach, 0, size.y - 1));
    return {low, {edge(middle.x + reach, low.x + 1, size.x), edge(middle.y + reach, low.y + 1, size.y)}};
}

struct PaneJob {
    Inspected camera;
    Pane pane;
    Palette palette;                      ///< For a frame.
    float low = 0, high = 1;              ///< For the other signals, with
    const std::uint32_t* ramp = nullptr;  ///< ramp_colours colours from `low` to `high`.
    Canvas canvas;
};

/// RGBA8. A pixel that has passed stands for the whole box, so that no target is lost in shrinking.
VS_HD std::uint32_t pane_texel(const PaneJob& job, const PixelBox& box) {
    const Inspected& camera = job.camera;
    const Signal signal = job.pane.signal;
    const bool is_frame = signal == Signal::frame;
    const bool shows_motion = camera.has_motion && (is_frame ? job.pane.motion_rgb != 0
                                                             : signal == Signal::change || signal == Signal::passed);
    const StrongestMotion strongest =
        shows_motion ? strongest_motion(camera.job.map, box.low, box.high) : StrongestMotion{};
    if (is_frame) {
        constexpr int widest = 128;  // keeps a sum of 16-bit samples within 31 bits
        const glm::ivec2 high(lesser(box.high.x, box.low.x + widest), lesser(box.high.y, box.low.y + widest));
        const std::uint32_t plain = mean_colour(camera.job.now, job.palette, box.low, high);
        if (strongest.motion == 0) return plain;
        // A magnified pixel is only tinted, so that the picture can still be read.
        const int opacity = motion_opacity(strongest.motion) / (job.pane.map.step() < 0.25F ? 3 : 1);
        const auto mixed = [&](unsigned part) {
            return (static_cast<int>(plain >> (8 * part) & 255U) * (255 - opacity) +
                    static_cast<int>(job.pane.motion_rgb >> (16 - 8 * part) & 255U) * opacity) /
                   255;
        };
        return pack_rgba(mixed(0), mixed(1), mixed(2), 255);
    }
    const float value = value_of(
        read_pixel(camera, strongest.motion > 0 ? strongest.pixel : box.middle(), signal == Signal::change), signal);
    if (value != value) return pack_rgba(0, 0, 0, 255);  // NOLINT(misc-redundant-expression): NaN, on any device
    const float share = clamped((value - job.low) / (job.high - job.low), 0.0F, 1.0F);
    return job.ramp[static_cast<int>(share * (ramp_colours - 1) + 0.5F)];
}

/// Pixels at even steps.
struct PixelLattice {
    glm::ivec2 first{0}, step{1}, count{1};

    [[nodiscard]] VS_HD int size() const { return count.x * count.y; }
    [[nodiscard]] VS_HD glm::ivec2 at(int index) const {
        return first + step * glm::ivec2(index % count.x, index / count.x);
    }
};

/// The picture is cut into square cells, and one pixel stands for those in each that have not passed. Targets are too
/// small for that, so the pixels that have passed are taken more densely.
struct TallyJob {
    Inspected camera;
    int cell_side = 1;
    int passed_step = 1;  ///< It divides `cell_side`.
    ChangeTally* tally = nullptr;

    [[nodiscard]] VS_HD glm::ivec2 cells() const {
        return {divide_up(camera.size().x, cell_side), divide_up(camera.size().y, cell_side)};
    }
};

/// Calls `add(row, bin, count)` for what a cell adds to a ChangeTally.
template <class Add>
VS_HD void tally_cell(const TallyJob& job, int x, int y, const Add& add) {
    const Inspected& camera = job.camera;
    const glm::ivec2 low = job.cell_side * glm::ivec2(x, y);
    const PixelBox cell{
        low, {lesser(low.x + job.cell_side, camera.size().x), lesser(low.y + job.cell_side, camera.size().y)}};
    const auto count = [&](const PixelReading& reading, int pixels) {
        const auto weight = static_cast<std::uint32_t>(pixels);
        add(ChangeTally::change, Histogram::bin_of(fabsf(reading.change)), weight);
        add(ChangeTally::limit, Histogram::bin_of(greater(reading.limit, 0.0F)), weight);
        if (camera.model == MotionModel::background)
            add(ChangeTally::sigmas, Histogram::bin_of(reading.sigmas), weight);
    };
    const PixelReading usual = read_pixel(camera, cell.middle());
    if (usual.motion == 0 && !usual.is_masked) count(usual, (cell.high.x - low.x) * (cell.high.y - low.y));
    if (!may_have_motion(camera.job.map, low, cell.high)) return;
    for (int v = low.y; v < cell.high.y; v += job.passed_step) {
        for (int u = low.x; u < cell.high.x; u += job.passed_step) {
            if (camera.job.map.pixel(u, v) != 0) count(read_pixel(camera, {u, v}), square(job.passed_step));
        }
    }
}

class InspectKernels {
public:
    virtual ~InspectKernels() = default;

    /// The lattice must lie within the picture, and `readings` have room for it.
    virtual void read(const Inspected& camera, const PixelLattice& lattice, PixelReading* readings) = 0;
    /// Each copy's offset is a multiple of 4, and so is its room among the `bytes`. Waits for them, and returns where
    /// they are in `room`, which it makes large enough. Unlike any other kernel, it may be called from a second thread.
    virtual const std::uint8_t* gather(std::span<const RowsCopy> copies, std::size_t bytes, Buffer& room) = 0;
    /// Adds to the job's tally. Its camera must have motion.
    virtual void tally(const TallyJob& job) = 0;
    /// The pane must lie within the canvas, which is one of PaintKernels::open_extras().
    virtual void paint(const PaneJob& job) = 0;
};

}  // namespace vs
