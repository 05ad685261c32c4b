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

namespace vs {
namespace {

/// FFmpeg stretches a PGM's values to fill 8 or 16 bits, which would multiply every depth.
void refuse_stretched_depth(const Scene& scene, const SceneCamera& camera) {
    const Path path = scene.resolve(camera.depth.source[0]);
    const Path file = is_folder_or_pattern(path) ? list_stills(path)[0] : path;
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
        if (has_depth(camera)) depth_ = open_source(scene, depth, warn);
        if (depth_) with_context(place_, [&] { refuse_stretched_depth(scene, camera); });
        if (!camera.source.empty() || !depth_) {
            // Stills have no clock of their own, so they go with the depth frame by frame.
            SceneCamera colour = filming(camera, camera.source);
            const bool are_paired = depth_ && (are_stills(scene, colour) || are_stills(scene, depth));
            if (are_paired) colour.frame_rate = depth_->info().frame_rate;
            colour_ = open_source(scene, colour, warn);
            if (are_paired) compare_count(camera, frames_of(*colour_), "colour pictures", warn);
        }
        info_ = leader().info();
        if (depth_ && info_.format.find("f32") != std::string::npos)
            throw Error("{}: its depth is floating point; save it as 16-bit grey", place_);
        if (depth_) info_.format = (colour_ ? colour_->info().format + "; depth: " : "depth: ") + info_.format;
        if (colour_) info_.size = colour_->info().size;
        if (camera.poses.empty()) return;
        poses_ = with_context(place_, [&] { return pose_files(scene, camera); });
        compare_count(camera, poses_.size(), "poses", warn);
    }

    [[nodiscard]] const SourceInfo& info() const override { return info_; }

    FramePtr next() override {
        const FramePtr first = leader().next();
        if (!first) return nullptr;
        const std::shared_ptr<OwnedFrame> frame = pool_.take();
        frame->colour = depth_ ? colour_at(first->time_s) : first;
        frame->depth_frame = depth_ ? first : nullptr;
        static_cast<Frame&>(*frame) = frame->colour ? *frame->colour : *first;
        frame->time_s = first->time_s;
        with_context(place_, [&] {
            if (depth_) add_depth(*frame);
            if (!poses_.empty()) frame->pose = pose_at(first->time_s);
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

    static bool are_stills(const Scene& scene, const SceneCamera& camera) {
        return camera.source.size() > 1 || is_folder_or_pattern(scene.resolve(camera.source[0]));
    }
    Source& leader() { return depth_ ? *depth_ : *colour_; }

    /// 0 if that is not known.
    static std::size_t frames_of(const Source& source) {
        return static_cast<std::size_t>(std::llround(source.info().duration_s * source.info().frame_rate));
    }
    void compare_count(const SceneCamera& camera, std::size_t count, const char* what, const Warn& warn) {
        const std::size_t frames = frames_of(leader());
        if (frames == 0 || count == 0 || frames == count || !warn) return;
        warn(fmt::format("camera \"{}\": it has {} frames, but {} {}; they are paired in order", camera.name, frames,
                         count, what));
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

    [[nodiscard]] Pose pose_at(double time_s) const {
        const auto index = static_cast<std::size_t>(std::llround(std::max(time_s, 0.0) * info_.frame_rate));
        if (index >= poses_.size()) throw Error("frame {} has no pose: there are only {}", index + 1, poses_.size());
        return read_pose_file(poses_[index]);
    }

    std::string place_;
    std::unique_ptr<Source> colour_, depth_;
    std::vector<Path> poses_;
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
