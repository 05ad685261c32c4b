#include "engine/sources/rich_source.hpp"

#include <algorithm>
#include <fstream>

#include <glm/matrix.hpp>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/stages/paint.hpp"
#include "engine/sources/open_source.hpp"
#include "io/calibration/pose_file.hpp"
#include "io/cloud/formats.hpp"
#include "io/source/sequence.hpp"
#include "io/video/sources.hpp"
#include "scene/address.hpp"
#include "scene/points.hpp"

namespace vs {
namespace {

/// FFmpeg stretches a PGM's values to fill 8 or 16 bits, which would multiply every depth.
void refuse_stretched_depth(const Scene& scene, const SceneCamera& camera) {
    const Path path = scene.resolve(camera.depth.source[0]);
    const Path file = is_folder_or_pattern(path) ? list_footage(path)[0] : path;
    std::error_code ignored;
    if (!is_regular_file(file, ignored)) return;
    std::string start(1024, '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    start = without_comments(start);
    const std::vector<std::string_view> words = split(start);
    if (words.size() < 4 || (words[0] != "P5" && words[0] != "P2") || words[3] == "255" || words[3] == "65535") return;
    throw Error("{} declares a largest value of {}; save depth with 65535, or as PNG", file.string(),
                clouds::excerpt(words[3]));
}

class RichSource final : public Source {
public:
    RichSource(const Scene& scene, const SceneCamera& camera, const Warn& warn) : place_(scene.place(camera)) {
        const SceneCamera depth = filming(camera, camera.depth.source);
        if (is_live(camera) || is_live(depth))
            throw Error("{}: depth and poses go only with files, not with a live source", place_);
        if (has_depth(camera) && (gives_points(camera) || gives_points(depth)))
            throw Error("{}: depth goes only with pictures, not with points", place_);
        SceneCamera colour = filming(camera, camera.source);
        const std::optional<Timeline> timeline = timeline_of(scene, has_depth(camera) ? depth : colour);
        const Timeline* numbers = timeline ? &*timeline : nullptr;
        const auto compare_count = [&](std::size_t count, const char* what) {
            const std::size_t frames = timeline ? timeline->times_s.size() : frames_of(leader());
            if (frames == 0 || count == 0 || frames == count || !warn) return;
            warn(fmt::format("camera \"{}\": it has {} frames, but {} {}", camera.name, frames, count, what));
        };

        if (has_depth(camera)) {
            depth_ = open_as_stored(scene, depth, warn);
            with_context(place_, [&] { refuse_stretched_depth(scene, camera); });
        } else {
            colour_ = open_as_stored(scene, colour, warn);
        }
        if (depth_ && !camera.source.empty()) {
            // Stills go with the depth frame by frame, whatever clock either has.
            const std::optional<Sequence> pictures = stills_of(scene, colour);
            const bool are_paired = timeline || pictures || is_stack(scene.resolve(camera.source[0]));
            if (are_paired) colour.frame_rate = depth_->info().frame_rate;
            if (pictures) colour.timestamps.clear();  // they take the depth's times
            colour_ = open_as_stored(scene, colour, warn, numbers);
            if (are_paired) compare_count(pictures ? pictures->files.size() : frames_of(*colour_), "colour pictures");
        }
        info_ = leader().info();
        if (depth_ && info_.format.find("f32") != std::string::npos)
            throw Error("{}: its depth is floating point; save it as 16-bit grey", place_);
        if (depth_) info_.format = (colour_ ? colour_->info().format + "; depth: " : "depth: ") + info_.format;
        if (colour_) info_.size = colour_->info().size;
        if (camera.poses.empty()) return;
        poses_ = with_context(
            place_, [&] { return timeline_of(Sequence::found(pose_files(scene, camera)), info_.frame_rate, numbers); });
        compare_count(poses_.times_s.size(), "poses");
    }

    [[nodiscard]] const SourceInfo& info() const override { return info_; }

    FramePtr next() override {
        FramePtr first = leader().next();
        // Without its pose a frame cannot be placed.
        while (first && has_lost_pose(first->time_s)) first = leader().next();
        if (!first) return nullptr;
        const std::shared_ptr<OwnedFrame> frame = pool_.take();
        frame->colour = depth_ ? colour_at(first->time_s) : first;
        frame->depth_frame = depth_ ? first : nullptr;
        static_cast<Frame&>(*frame) = frame->colour ? *frame->colour : *first;
        frame->time_s = first->time_s;
        with_context(place_, [&] {
            if (depth_) add_depth(*frame);
            if (!poses_.times_s.empty()) frame->pose = pose_at(first->time_s);
        });
        return frame;
    }

    void seek(double time_s) override {
        for (Source* source : {colour_.get(), depth_.get()}) {
            if (source != nullptr) source->seek(time_s);
        }
        held_ = ahead_ = nullptr;
    }

private:
    struct OwnedFrame : RichFrame {
        FramePtr colour, depth_frame;
        std::vector<std::uint32_t> converted;
    };

    Source& leader() { return depth_ ? *depth_ : *colour_; }

    /// 0 if that is not known.
    static std::size_t frames_of(const Source& source) {
        return static_cast<std::size_t>(std::llround(source.info().duration_s * source.info().frame_rate));
    }

    /// The nearest in time.
    FramePtr colour_at(double time_s) {
        while (colour_ && (ahead_ || (ahead_ = colour_->next()))) {
            if (held_ && std::abs(held_->time_s - time_s) <= std::abs(ahead_->time_s - time_s)) break;
            held_ = std::exchange(ahead_, nullptr);
        }
        return held_;
    }

    static void add_depth(OwnedFrame& frame) {
        const Planes& depth = frame.depth_frame->planes;
        if (depth.cb != nullptr) throw Error("its depth is in colour; it must be grey, best with 16 bits");
        frame.depth = {depth.luma, depth.luma_pitch, depth.size, 1, depth.sample_bytes};
        if (!frame.colour || frame.rgb.data != nullptr) return;
        const glm::ivec2 size = frame.planes.size;
        const Palette palette(frame.planes, size);
        frame.converted.resize(static_cast<std::size_t>(size.x) * static_cast<std::size_t>(size.y));
        for (int y = 0; y < size.y; ++y) {
            std::uint32_t* row = row_of(frame.converted.data(), size.x, y);
            for (int x = 0; x < size.x; ++x) row[x] = picture_texel(frame.planes, palette, x, y);
        }
        frame.rgb = {reinterpret_cast<const std::uint8_t*>(frame.converted.data()), 4 * size.x, size, 4};
    }

    /// The nearest within half a frame.
    [[nodiscard]] std::optional<std::size_t> pose_index(double time_s) const {
        const std::vector<double>& times_s = poses_.times_s;
        std::size_t index = poses_.index_at(time_s);
        if (index + 1 < times_s.size() && times_s[index + 1] - time_s <= time_s - times_s[index]) ++index;
        return std::abs(times_s[index] - time_s) * info_.frame_rate < 0.501 ? std::optional(index) : std::nullopt;
    }
    [[nodiscard]] bool has_lost_pose(double time_s) const {
        return !poses_.times_s.empty() && time_s < poses_.times_s.back() && !pose_index(time_s);
    }
    [[nodiscard]] Pose pose_at(double time_s) const {
        const std::optional<std::size_t> index = pose_index(time_s);
        if (!index) {
            throw Error("frame {} has no pose: there are only {}", std::llround(time_s * info_.frame_rate) + 1,
                        poses_.times_s.size());
        }
        return read_pose_file(poses_.sequence.files[*index]);
    }

    std::string place_;
    std::unique_ptr<Source> colour_, depth_;
    Timeline poses_;
    SourceInfo info_;
    FramePtr held_, ahead_;
    Pool<OwnedFrame> pool_;
};

}  // namespace

std::unique_ptr<Source> open_rich_source(const Scene& scene, const SceneCamera& camera, const Warn& warn) {
    return std::make_unique<RichSource>(scene, camera, warn);
}

Lens depth_lens(const SceneCamera& camera, glm::ivec2 first_size, const RichFrame& frame) {
    Calibration calibration = camera.calibration;
    calibration.resolution = calibration.resolution.value_or(first_size);
    return with_context("its depth", [&] { return make_lens(calibration, frame.depth.size); });
}

SceneCamera filming(SceneCamera camera, const std::vector<std::string>& source) {
    camera.source = source;
    camera.depth = {};
    camera.poses.clear();
    return camera;
}

}  // namespace vs
