// A libFuzzer target for each parser that the project wrote. VOXELSCOPE_FUZZ chooses one. Any exception but an Error,
// any report from a sanitizer, any hang and any socket is a finding. scripts/fuzz runs them.
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <utility>

#include "app/window/editing/address.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/settings.hpp"
#include "engine/nodes/clock_match.hpp"
#include "engine/nodes/messages.hpp"
#include "io/calibration/import.hpp"
#include "io/calibration/landmark_file.hpp"
#include "io/calibration/pose_file.hpp"
#include "io/cloud/cloud.hpp"
#include "io/cloud/placer.hpp"
#include "io/export/save_scene.hpp"
#include "io/live/connection/connection.hpp"
#include "io/live/connection/jpeg_splitter.hpp"
#include "io/live/connection/stream_clock.hpp"
#include "io/live/connection/stream_start.hpp"
#include "io/live/recording/segment.hpp"
#include "io/points/dots.hpp"
#include "io/points/source.hpp"
#include "io/source/exif.hpp"
#include "io/source/timestamps.hpp"
#include "io/terrain/rpc.hpp"
#include "io/video/clock.hpp"
#include "io/video/thumbnail.hpp"
#include "io/volume/volume_file.hpp"
#include "scene/address.hpp"
#include "scene/degrees.hpp"

namespace vs::test {
namespace {

struct Folder {
    Path path = std::filesystem::temp_directory_path() / fmt::format("voxelscope-fuzz-{}", getpid());

    Folder() { create_directory(path); }
    ~Folder() {
        std::error_code ignored;
        remove_all(path, ignored);
    }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
};

Path put(const std::string& name, const std::string& contents) {
    static const Folder folder;
    std::ofstream(folder.path / name, std::ios::binary) << contents;
    return folder.path / name;
}

void require(bool holds, const char* rule) {
    if (!holds) throw std::logic_error(rule);
}

/// What was read must be saved as a file that opens again.
void must_save(const Scene& scene) {
    try {
        save_scene(scene, put("saved.toml", ""));
    } catch (const Error& error) {
        throw std::logic_error(error.what());
    }
}

void scene(const std::string& text) {
    // What follows a form feed is an override.
    const std::size_t end = text.find('\f');
    std::vector<std::string> overrides;
    if (end != std::string::npos && text.find('=', end) != std::string::npos) overrides.push_back(text.substr(end + 1));
    Scene read = parse_scene(text.substr(0, end), put("scene.toml", ""), overrides, IfEmpty::allow);
    // Saving edits the text, whatever its layout.
    read.settings->decay_s = 2;
    if (!read.cameras.empty()) {
        read.cameras.back().time_offset_s = 0.5;
        if (text.size() % 3 == 0) std::ranges::reverse(read.cameras);
        if (text.size() % 3 == 1) read.cameras.erase(read.cameras.begin());
    }
    must_save(read);
}

void calibration(const std::string& text) {
    must_save(import_calibration(put("calibration", text), {.size = glm::ivec2(640, 480)}).scene);
}

/// The first two bytes say how much of the rest is the list of cameras.
void colmap(const std::string& bytes) {
    if (bytes.size() < 2) return;
    const std::size_t length = static_cast<unsigned char>(bytes[0]) + 256U * static_cast<unsigned char>(bytes[1]);
    const std::string cameras = bytes.substr(2, length);
    const std::string extension = cameras.find('\0') == std::string::npos ? ".txt" : ".bin";
    put("images" + extension, bytes.substr(2 + cameras.size()));
    must_save(import_calibration(put("cameras" + extension, cameras)).scene);
}

void cloud(const std::string& bytes) {
    Cloud read = parse_cloud(bytes, bytes.starts_with('k') ? "cloud.bin" : "cloud");
    CloudPlacer({{35, -106, 1700}}, bytes.size() % 2 == 0 ? std::optional(Heights::sea) : std::nullopt).place(read);
}

void volume(const std::string& bytes) {
    read_volume(put(bytes.starts_with("NRRD") ? "volume.nrrd" : "volume.bin", bytes));
}

void table(const std::string& text) {
    if (text.starts_with('p')) {
        read_pose_file(put("pose.txt", text.substr(1)));
    } else if (text.starts_with("LINE_OFF")) {
        Metadata metadata;
        for (const std::string_view line : split(text, "\n"))
            metadata[std::string(line.substr(0, line.find('=')))] = line.substr(line.find('=') + 1);
        std::ignore = Rpc(metadata).project({50, 8, 100});
    } else {
        read_landmarks(put("landmarks.csv", text), GeoSite({50, 8, 100}));
    }
}

/// Text only: nothing is opened.
void names(const std::string& text) {
    hide_passwords(text);
    if (const std::optional<SegmentName> name = SegmentName::parse(text)) std::ignore = name->text();
    Address::may_hold_secret(text);
    std::ignore = Address::parse(text).written();
    if (is_address(text)) check_live_source({text});
    with_coordinates({}, text, Coordinate::latitude);

    // Each line names a still.
    const std::vector<std::string_view> lines = split(text, "\n");
    if (lines.empty()) return;
    const Timeline stills = timeline_of(Sequence::found({lines.begin(), lines.end()}), 30);
    // Only a stray without a number may be left out.
    const auto has_number = [](const Path& file) {
        return file.stem().string().find_first_of("0123456789") != std::string::npos;
    };
    require(std::ranges::count_if(stills.sequence.files, has_number) == std::ranges::count_if(lines, has_number) &&
                stills.times_s.size() == stills.sequence.files.size(),
            "a still is lost");
    require(std::ranges::is_sorted(stills.times_s) && std::isfinite(stills.times_s.back()), "a still has no time");
}

/// A side file, or the start of a picture with EXIF tags.
void times(const std::string& bytes) {
    if (bytes.starts_with("\x89PNG") || bytes.starts_with("\xFF\xD8")) {
        exif_time_of(put(bytes[1] == 'P' ? "still.png" : "still.jpg", bytes));
        return;
    }
    const std::optional<double> rate = bytes.size() % 2 == 0 ? std::optional(30.0) : std::nullopt;
    const Timeline timeline = timeline_of(read_timestamps(put("times.csv", bytes), rate));
    require(std::ranges::is_sorted(timeline.times_s) && std::isfinite(timeline.times_s.back()), "a frame has no time");
    require(timeline.frame_rate > 0 && std::isfinite(timeline.frame_rate), "the frames have no rate");
}

void points(const std::string& text) {
    PointOptions options{.calibration = {.intrinsics = Intrinsics{{50, 50}, {32, 24}}}};
    if (text.size() % 2 == 0) options.frame_rate = 30;
    if (text.size() % 3 == 0) options.calibration.resolution = glm::ivec2(64, 48);
    if (text.size() % 5 == 0) options.timestamps = Timeline{.times_s = {0, 0.5, 2}, .frame_rate = 2};
    const std::unique_ptr<Source> source = open_points(put("points.csv", text), options);
    const SourceInfo& info = source->info();
    require(info.frame_rate > 0 && std::isfinite(info.frame_rate + info.duration_s), "the frames have no rate");
    for (const double from_s : {info.start_s, info.duration_s / 2, info.duration_s}) {
        source->seek(from_s);
        double last_s = -INFINITY;
        FramePtr frame;
        for (int count = 0; count < 100 && (frame = source->next()); ++count) {
            require(frame->time_s > std::exchange(last_s, frame->time_s), "the time does not rise");
            for (const Observation& point : frame->points.value_or(std::span<const Observation>()))
                require(is_in_picture(point.pixel, info.size), "a point lies outside the picture");
        }
    }
}

/// Where the stream is cut makes no difference.
void mjpeg(const std::string& text) {
    const std::vector<std::uint8_t> bytes(text.begin(), text.end());
    const auto pictures = [&](std::size_t step) {
        std::vector<std::string> all;
        JpegSplitter splitter;
        for (std::size_t at = 0; at < bytes.size(); at += step) {
            splitter.add(std::span(bytes).subspan(at, std::min(step, bytes.size() - at)));
            for (auto one = splitter.next(); !one.empty(); one = splitter.next())
                all.emplace_back(one.begin(), one.end());
        }
        return all;
    };
    require(pictures(1 + bytes.size() % 5) == pictures(bytes.size()), "the cuts matter");
    if (const auto start = StreamStart::find(text)) require(start->offset < text.size(), "the video starts too late");
}

/// Whatever timestamps a file or a camera gives, times rise in the one, and are finite in the other.
void clocks(const std::string& bytes) {
    struct Stamps {
        std::int32_t ticks, wall_ms;
        std::uint16_t waited_ms, flags;
    };
    constexpr double period_s = 0.04;
    FrameClock file(period_s, 10);
    Latencies latencies;
    latencies.claim(latencies.join(), 0.1);
    StreamClock stream(period_s, bytes.size() % 4 != 0, latencies, latencies.join());
    double last_s = -INFINITY;
    double arrival_s = 1000;
    for (std::size_t at = 0; at + sizeof(Stamps) <= bytes.size(); at += sizeof(Stamps)) {
        Stamps next{};
        std::memcpy(&next, &bytes[at], sizeof next);
        const auto stamp_s = (next.flags & 1U) != 0 ? std::nullopt : std::optional(next.ticks / 9e4);
        const auto wall_s = (next.flags & 2U) != 0 ? std::optional(arrival_s + next.wall_ms / 1e3) : std::nullopt;
        const double time_s = file.time_of(stamp_s);
        require(time_s > last_s, "a file's time does not rise");
        last_s = time_s;
        arrival_s += (1 + next.waited_ms % 3000) / 1e3;
        const double position_s = stream.note({arrival_s, stamp_s, wall_s});
        require(stream.period_s() > 0 && std::isfinite(stream.period_s()), "a stream has no period");
        require(!stream.is_settled() || std::isfinite(stream.time_of(position_s)), "a frame has no time");
    }
}

/// A message between a node and a centre. It is given its checksum, which the fuzzer would never find.
void messages(const std::string& bytes) {
    const auto checksum =
        static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
    const node::Message message = node::decode(bytes + std::string(reinterpret_cast<const char*>(&checksum), 4));
    try {
        require(node::decode(node::encode(message)).index() == message.index(), "it comes back as another kind");
    } catch (const Error& error) {
        throw std::logic_error(error.what());
    }
    if (const auto* frame = std::get_if<node::Spots>(&message)) {
        for (const Observation& spot : frame->spots) {
            require(is_in_picture(spot.pixel, frame->size), "a spot lies outside the picture");
            require(spot.covariance.x * spot.covariance.z > square(spot.covariance.y), "a covariance is indefinite");
        }
    } else if (const auto* rule = std::get_if<node::Rule>(&message)) {
        std::ignore = rule->mask();
    } else if (const auto* thumbnail = std::get_if<node::Thumbnail>(&message)) {
        decode_thumbnail(thumbnail->jpeg, {65, 47});
    } else if (const auto* answer = std::get_if<node::Answer>(&message)) {
        node::ClockMatch clock;
        for (int trip = 0; trip < 20; ++trip) clock.add(answer->called_s, answer->answered_s * trip, trip);
        require(std::isfinite(clock.centre_s(0).value_or(0)), "a frame has no time");
    }
}

}  // namespace
}  // namespace vs::test

extern "C" int socket(int /*domain*/, int /*type*/, int /*protocol*/) {
    std::abort();
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace vs::test;
    static const std::map<std::string, void (*)(const std::string&)> parsers{
        {"scene", scene},   {"calibration", calibration},
        {"colmap", colmap}, {"cloud", cloud},
        {"table", table},   {"names", names},
        {"mjpeg", mjpeg},   {"clocks", clocks},
        {"times", times},   {"volume", volume},
        {"points", points}, {"messages", messages}};
    static const char* const chosen = std::getenv("VOXELSCOPE_FUZZ");
    static const auto parse = parsers.at(chosen != nullptr ? chosen : "scene");
    try {
        parse({data, size});
    } catch (const vs::Error&) {
        return 0;  // the right answer to bad input
    }
    return 0;
}
