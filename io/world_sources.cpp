#include "io/world_sources.hpp"

#include <algorithm>
#include <fstream>

#include <glm/matrix.hpp>

#include "core/error.hpp"
#include "core/paint.hpp"
#include "io/cloud.hpp"
#include "io/cloud/formats.hpp"
#include "io/open_source.hpp"
#include "io/sequence.hpp"
#include "io/text.hpp"
#include "io/video/sources.hpp"

namespace vs {
namespace {

/// A list as it is; else a folder's or a pattern's files in natural order, or the one file.
std::vector<Path> files_of(const Scene& scene, const std::vector<std::string>& written, bool (*is_wanted)(const Path&),
                           const char* kind) {
    std::vector<Path> files;
    files.reserve(written.size());
    for (const std::string& path : written) files.push_back(scene.resolve(path));
    return files.size() == 1 && is_folder_or_pattern(files[0]) ? list_files(files[0], is_wanted, kind) : files;
}

std::vector<Path> pose_files(const Scene& scene, const SceneCamera& camera) {
    std::error_code ignored;
    const auto is_text = [](const Path& file) { return extension_of(file) == ".txt"; };
    const auto is_any = [](const Path& /*file*/) { return true; };
    return files_of(scene, {camera.poses}, is_directory(scene.resolve(camera.poses), ignored) ? +is_text : +is_any,
                    "pose");
}

std::string without_comments(std::string text) {
    for (std::size_t at = 0; (at = text.find('#', at)) != std::string::npos;) text.erase(at, text.find('\n', at) - at);
    return text;
}

/// The camera as a plain one that films `source`.
SceneCamera filming(SceneCamera camera, const std::vector<std::string>& source) {
    camera.source = source;
    camera.depth = {};
    camera.poses.clear();
    return camera;
}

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
    FramePool<OwnedFrame> pool_;
};

float usual_intensity(const Cloud& cloud) {
    const CloudField* field = cloud.layout.find("intensity");
    std::vector<double> values;
    for (std::size_t index = 0; field != nullptr && index < cloud.count; index += cloud.count / 4096 + 1) {
        if (const double value = cloud.value(index, *field); value > 0 && value < 1e30) values.push_back(value);
    }
    if (values.empty()) return 1;
    const auto rank = values.begin() + std::ssize(values) * 98 / 100;
    std::nth_element(values.begin(), rank, values.end());
    return static_cast<float>(std::max(*rank, 1e-30));
}

class CloudSource final : public Source {
public:
    CloudSource(const Scene& scene, const SceneCloud& cloud)
        : place_(place_of(scene, cloud)),
          files_(with_context(place_, [&] { return files_of(scene, cloud.source, is_cloud_file, "cloud"); })) {
        info_.frame_rate = cloud.frame_rate;
        info_.duration_s = static_cast<double>(files_.size()) / cloud.frame_rate;
        first_ = read(0);
        info_.format = first_->cloud.format;
    }

    [[nodiscard]] const SourceInfo& info() const override { return info_; }
    FramePtr next() override {
        if (next_ >= files_.size()) return nullptr;
        return next_++ == 0 ? first_ : read(next_ - 1);
    }
    void seek(double time_s) override {
        next_ = static_cast<std::size_t>(
            std::clamp(time_s * info_.frame_rate, 0.0, static_cast<double>(files_.size() - 1)));
    }

private:
    [[nodiscard]] std::shared_ptr<const CloudFrame> read(std::size_t index) const {
        auto frame = std::make_shared<CloudFrame>();
        frame->cloud = with_context(place_, [&] { return read_cloud(files_[index]); });
        frame->usual_intensity = usual_intensity(frame->cloud);
        frame->time_s = static_cast<double>(index) / info_.frame_rate;
        return frame;
    }

    std::string place_;
    std::vector<Path> files_;
    SourceInfo info_;
    std::shared_ptr<const CloudFrame> first_;
    std::size_t next_ = 0;
};

Pose parse_pose(std::string text) {
    std::ranges::replace_if(
        text, [](char letter) { return letter == ',' || letter == ';' || letter == '[' || letter == ']'; }, ' ');
    text = without_comments(text);
    clouds::Scanner scanner(text);
    std::vector<double> v;
    for (double value = 0; scanner.read(Scalar::f64, reinterpret_cast<std::uint8_t*>(&value));) v.push_back(value);
    if (v.size() != 12 && v.size() != 16) throw Error("it has {} numbers, and a pose is 3 or 4 rows of 4", v.size());
    if (!std::ranges::all_of(v, [](double value) { return std::abs(value) <= 1e8; }))
        throw Error("it has a number that is not finite, or beyond 1e8");
    if (v.size() == 16 && std::abs(v[12]) + std::abs(v[13]) + std::abs(v[14]) + std::abs(v[15] - 1) > 1e-3)
        throw Error("it must end in the row 0 0 0 1; is it transposed?");
    const glm::dmat3 world_from_camera(v[0], v[4], v[8], v[1], v[5], v[9], v[2], v[6], v[10]);
    return {{v[3], v[7], v[11]}, glm::transpose(checked_rotation(world_from_camera))};
}

}  // namespace

std::unique_ptr<Source> open_rich_source(const Scene& scene, const SceneCamera& camera, const Warn& warn) {
    return std::make_unique<RichSource>(scene, camera, warn);
}

Lens depth_lens(const SceneCamera& camera, glm::ivec2 first_size, const RichFrame& frame) {
    Calibration calibration = camera.calibration;
    calibration.resolution = calibration.resolution.value_or(first_size);
    return with_context("its depth", [&] { return make_lens(calibration, frame.depth.size); });
}

Pose read_pose_file(const Path& file) {
    constexpr std::size_t most_bytes = 1U << 16U;
    std::string text = read_file(file, most_bytes);
    return with_context("cannot read " + file.string(), [&] { return parse_pose(to_utf8(std::move(text))); });
}

std::unique_ptr<Source> open_cloud_source(const Scene& scene, const SceneCloud& cloud) {
    return std::make_unique<CloudSource>(scene, cloud);
}

std::string place_of(const Scene& scene, const SceneCloud& cloud) {
    return fmt::format("{}: cloud \"{}\"", scene.place(cloud.line), cloud.name);
}

bool is_world_input(const Scene& scene, const Path& file) {
    std::error_code ignored;
    if (!exists(file, ignored)) return false;
    const auto is_it = [&](const Path& path) { return equivalent(file, path, ignored); };
    const auto lists_it = [&](const auto& list) {
        try {
            return std::ranges::any_of(list(), is_it);
        } catch (const Error&) {
            return false;  // opening the source reports that
        }
    };
    for (const SceneCamera& camera : scene.cameras) {
        if (has_depth(camera) && is_source_of(scene, filming(camera, camera.depth.source), file)) return true;
        if (!camera.poses.empty() && lists_it([&] { return pose_files(scene, camera); })) return true;
    }
    for (const SceneCloud& cloud : scene.world.clouds) {
        if (lists_it([&] { return files_of(scene, cloud.source, is_cloud_file, "cloud"); })) return true;
    }
    return is_it(scene.resolve(scene.world.terrain.source)) || is_it(scene.resolve(scene.world.terrain.image));
}

}  // namespace vs
