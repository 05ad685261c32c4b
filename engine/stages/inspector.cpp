#include "engine/stages/inspector.hpp"

#include <algorithm>
#include <numeric>

#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

#include "core/pictures/signal_colours.hpp"
#include "core/results/moment.hpp"
#include "core/settings.hpp"
#include "cpu/parallel.hpp"
#include "engine/stages/processor.hpp"

namespace vs {
namespace {

bool is_within(glm::ivec2 low, glm::ivec2 size, glm::ivec2 room) {
    return std::min(low.x, low.y) >= 0 && std::min(size.x, size.y) > 0 &&
           glm::all(glm::lessThanEqual(low + size, room));
}

Inspected inspected(const Inspector::Subject& subject, std::size_t camera) {
    const Channel& channel = subject.processor.channels()[camera];
    if (!channel.present()) return {};
    Inspected result{.model = motion_model_in_use(subject.processor.settings())};
    result.has_motion = channel.is_searched && channel.last_job().now.luma != nullptr &&
                        !subject.evidence.pictures[camera].frame->points;
    if (result.has_motion) result.job = channel.last_job();
    result.job.now = channel.shown_planes();
    for (const Evidence::Depth& depth : subject.evidence.depths) {
        if (depth.camera == camera && depth.present) result.depth = depth.filtering;
    }
    return result;
}

/// The levels at which the camera's frames are shown as black and as white.
glm::vec2 used_range(const Inspected& camera) {
    const Levels& levels = camera.job.now.levels;
    return (glm::vec2(levels.dark, levels.bright) - levels.black) * camera.levels_a_code();
}

glm::vec2 usual_range(const Inspected& camera, const Pane& pane, const ShownPoints& points) {
    const glm::vec2 used = used_range(camera);
    const float level = (used.y - used.x) / 255;
    // The contrast that the background model works on is blurred, and so much weaker than a difference of frames.
    const bool is_contrast = camera.model == MotionModel::background;
    switch (pane.signal) {
        case Signal::frame:
            break;
        case Signal::background:
            return is_contrast ? glm::vec2(-32, 32) * level : used;
        case Signal::change:
            return glm::vec2(-1, 1) *
                   (is_contrast ? 12 * level : (camera.model == MotionModel::none ? used.y : 48 * level));
        case Signal::noise:
            return {0, 4 * level};
        case Signal::passed:
            return {0, is_contrast ? 32 : 128};
        case Signal::raw_depth:
        case Signal::depth:
            for (const ShownPoints::DepthView& view : points.depths) {
                if (view.camera == pane.camera && view.far_m > view.near_m) return {view.near_m, view.far_m};
            }
            return {0, 1};
    }
    return used;
}

float median_of(std::span<const std::uint32_t, Histogram::bins> counts) {
    const double half = std::accumulate(counts.begin(), counts.end(), 0.0) / 2;
    double below = 0;
    int bin = 0;
    while (bin < Histogram::bins - 1 && below + counts[bin] < half) below += counts[bin++];
    const auto share = static_cast<float>((half - below) / std::max(counts[bin], 1U));
    return bin == 0 ? 0 : std::lerp(Histogram::edge(bin), Histogram::edge(bin + 1), share);
}

}  // namespace

Inspector::Inspector(Backend& backend) : backend_(backend) {
    std::vector<std::uint32_t> colours;
    for (std::size_t signal = 0; signal < signal_names.size(); ++signal) {
        for (int step = 0; step < ramp_colours; ++step)
            colours.push_back(
                signal_colour(static_cast<Signal>(signal), static_cast<float>(step) / (ramp_colours - 1)));
    }
    send_to<std::uint32_t>(backend_, colours, ramps_);
}

std::span<const PixelReading> Inspector::read(const Inspected& camera, const PixelLattice& lattice) {
    read_.resize(static_cast<std::size_t>(lattice.size()));
    make_room(backend_, readings_, std::span(read_).size_bytes());
    backend_.inspect().read(camera, lattice, readings_.as<PixelReading>());
    backend_.download(readings_.memory.get(), std::as_writable_bytes(std::span(read_)));
    return read_;
}

void Inspector::count_changes(CameraSet wanted, const Subject& subject) {
    changes_.resize(cameras_.size());
    for (std::size_t index = 0; index < cameras_.size(); ++index) {
        if (!cameras_[index].has_motion) wanted.reset(index);
    }
    counted_ &= wanted;
    const CameraSet missing = wanted & ~counted_;
    if (missing.none()) return;
    constexpr double least_samples = 2e4, held_samples = 6e5;
    const double samples = std::max(subject.is_held ? held_samples / wanted.count() : 0, least_samples);
    const auto step_for = [&](double pixels) {
        return std::max(static_cast<int>(std::ceil(std::sqrt(pixels / samples))), 1);
    };
    fetched_.assign(cameras_.size(), {});
    ChangeTally* tallies = send_to<ChangeTally>(backend_, fetched_, tallies_);
    for (std::size_t index = 0; index < cameras_.size(); ++index) {
        if (!missing[index]) continue;
        const glm::dvec2 size = cameras_[index].size();
        const int passed_step = step_for(subject.changed_pixels[index]);
        backend_.inspect().tally(
            {cameras_[index], round_up(step_for(size.x * size.y), passed_step), passed_step, tallies + index});
    }
    backend_.download(tallies, std::as_writable_bytes(std::span(fetched_)));
    for (std::size_t index = 0; index < cameras_.size(); ++index) {
        if (!missing[index]) continue;
        const Inspected& camera = cameras_[index];
        const glm::vec2 used = used_range(camera);
        // Only an automatic threshold over a background differs from pixel to pixel.
        changes_[index] = {fetched_[index],
                           camera.job.rule.margin > 0 ? median_of(fetched_[index].counts[ChangeTally::limit])
                                                      : read(camera, {})[0].limit,
                           used.y - used.x};
    }
    counted_ = wanted;
}

/// All but the outermost few of the values in a pane.
glm::vec2 Inspector::stretched_range(const Inspected& camera, const Pane& pane, glm::vec2 usual) {
    constexpr int most_across = 64;
    const PixelBox one = pixels_under(pane.map, camera.size(), 0, 0);
    const PixelBox other = pixels_under(pane.map, camera.size(), pane.size.x - 1, pane.size.y - 1);
    const glm::ivec2 first = glm::min(one.low, other.low);
    const glm::ivec2 extent = glm::max(one.high, other.high) - first;
    const glm::ivec2 step = (extent + most_across - 1) / most_across;
    values_.clear();
    for (const PixelReading& reading : read(camera, {first, step, (extent + step - 1) / step})) {
        if (const float value = value_of(reading, pane.signal); !std::isnan(value)) values_.push_back(value);
    }
    if (values_.empty()) return usual;
    std::ranges::sort(values_);
    const std::size_t outliers = values_.size() / 1000;
    const float least = (usual.y - usual.x) / 255;
    const glm::vec2 range(values_[outliers],
                          std::max(values_[values_.size() - 1 - outliers], values_[outliers] + least));
    const bool is_signed = usual.x == -usual.y;
    return is_signed ? glm::vec2(-1, 1) * std::max(-range.x, range.y) : range;
}

void Inspector::add_pane(const Pane& pane, const Moment& moment, Inspection& inspection) {
    const Inspected& camera = cameras_[pane.camera];
    if (!camera.has(pane.signal)) return inspection.panes.push_back({pane});
    glm::vec2 range = usual_range(camera, pane, moment.points);
    Planes shown = camera.job.now;
    if (pane.stretch && pane.signal != Signal::passed) range = stretched_range(camera, pane, range);
    if (pane.stretch && pane.signal == Signal::frame) {
        const glm::vec2 codes = glm::round(range / camera.levels_a_code() + shown.levels.black);
        shown.levels.dark = codes.x;
        shown.levels.bright = std::max(codes.y, codes.x + 1);
    }
    inspection.panes.push_back({pane, true, range.x, range.y});
    jobs_.push_back({camera, pane, Palette(shown, shown.size), range.x, range.y,
                     row_of(ramps_.as<std::uint32_t>(), ramp_colours, static_cast<int>(pane.signal))});
}

void Inspector::describe(const InspectionRequest& request, const Subject& subject, Moment& moment,
                         ImageLayout& layout) {
    const std::shared_ptr<Inspection> inspection = inspections_.take();
    const std::size_t count = subject.processor.channels().size();
    cameras_.clear();
    while (cameras_.size() < count) cameras_.push_back(inspected(subject, cameras_.size()));

    jobs_.clear();
    inspection->panes.clear();
    for (const Pane& pane : request.panes) {
        if (pane.camera < count && is_within(pane.corner, pane.size, request.canvas))
            add_pane(pane, moment, *inspection);
    }
    inspection->canvas = request.canvas;
    inspection->image = image_ = layout.extras.size();
    if (request.canvas.x > 0) layout.extras.push_back({TexelFormat::rgba8, request.canvas});

    count_changes(request.tallies, subject);
    inspection->changes.resize(count);
    inspection->spots.resize(count);
    std::size_t all_spots = 0;
    for (const Exposure& exposure : subject.processor.exposures())
        all_spots += request.spots[exposure.camera] ? exposure.spots.size() : 0;
    for_each_part(cpu::run_ranges, count, all_spots, [&](std::size_t index) {
        inspection->changes[index] = counted_[index] ? changes_[index] : std::nullopt;
        CameraSpots& spots = inspection->spots[index];
        spots.spots.clear();
        spots.trails.clear();
        if (request.spots[index]) subject.processor.tracker().explain(index, spots);
    });

    const std::optional<CameraPixel>& probe = request.probe;
    inspection->probe.reset();
    if (probe && probe->camera < count && is_within(probe->pixel, {1, 1}, cameras_[probe->camera].size())) {
        inspection->probe = probe;
        inspection->reading = read(cameras_[probe->camera], {probe->pixel})[0];
    }
    moment.inspection = inspection;
}

void Inspector::paint(Surfaces& surfaces, PaintOrder order) {
    if (jobs_.empty()) return;
    const Canvas canvas = backend_.paint().open_extras(surfaces, order)[image_];
    for (PaneJob& job : jobs_) {
        job.canvas = canvas;
        backend_.inspect().paint(job);
    }
}

}  // namespace vs
