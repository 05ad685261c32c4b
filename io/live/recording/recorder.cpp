#include "io/live/recording/recorder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "io/export/file_name.hpp"
#include "io/export/save_scene.hpp"
#include "io/export/tracks.hpp"
#include "io/live/recording/segment.hpp"
#include "io/video/mask.hpp"
#include "scene/address.hpp"

namespace vs {
namespace {

/// Frames reach the files this often.
constexpr double round_s = 0.4;
/// How far back keep() can reach: a track waits to be confirmed, and processing runs behind.
constexpr double hindsight_s = 10;
/// For each camera: what waits for the disk, and what waits for a track.
constexpr std::size_t most_bytes = std::size_t{256} << 20U;

/// Makes other processes wait that would record in the same folder, until this one has claimed it or given up.
class FolderLock {
public:
    explicit FolderLock(const Path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
        if (descriptor_ < 0) throw Error("cannot record in {}: {}", folder.string(), describe_errno(errno));
        flock(descriptor_, LOCK_EX);  // a network's file system may have no locks, and must still be usable
    }
    ~FolderLock() { close(descriptor_); }
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;

private:
    int descriptor_;
};

}  // namespace

Path new_recording_in(const Path& parent) {
    std::string stamp = iso_8601(SystemClock().unix_s()).substr(0, 19);
    std::erase(stamp, ':');
    Path folder = parent / ("recording-" + stamp + "Z");
    // A machine without a battery starts at the same time of day again and again.
    std::error_code ignored;
    for (int number = 2; exists(folder, ignored); ++number)
        folder = parent / fmt::format("recording-{}Z-{}", stamp, number);
    return folder;
}

/// Writes one camera's segments.
struct Recorder::Writer {
    std::shared_ptr<LiveCamera> camera;
    std::size_t index = 0;
    Path folder;
    double offset_s = 0;

    // Under the mutex.
    PacketQueue arrived;
    bool needs_keyframe = false;

    // The writing thread's own.
    PacketQueue undecided;
    Span kept{-INFINITY, -INFINITY};  ///< In the camera's time.
    std::shared_ptr<const StreamHeader> header;
    CompleteHeader completed;
    std::optional<SegmentWriter> segment;
    std::uint64_t bytes = 0, frames = 0;

    void close() {
        if (segment) std::exchange(segment, std::nullopt)->finish();
    }

    void write(const Packet& packet, double segment_s) {
        if (packet.header != header) {
            close();
            completed = packet.is_key() ? complete_header(packet) : CompleteHeader();
            if (!completed.header) return;
            header = packet.header;
        }
        if (segment && packet.is_key() && packet.time_s - segment->start_s() >= segment_s - 1e-3) close();
        if (!segment) {
            if (!packet.is_key()) return;
            const SegmentName name{std::round(packet.time_s * 1e3) / 1e3,
                                   *camera->timebase()->utc_zero_s() + packet.time_s};
            segment.emplace(folder / name.text(), *completed.header, name.time_s);
        }
        segment->write(packet);
        bytes += static_cast<std::uint64_t>(packet.data->size);
        ++frames;
    }

    /// Gives up the groups that end before `time_s`.
    void forget_before(double time_s) {
        for (const Packet* next = nullptr; undecided.bytes() > most_bytes ||
                                           ((next = undecided.next_group()) != nullptr && next->time_s <= time_s);) {
            undecided.drop_group();
            close();
        }
    }

    void write_kept(double segment_s) {
        forget_before(kept.from_s);
        while (!undecided.empty() && undecided.front().time_s <= kept.to_s) write(*undecided.pop(), segment_s);
    }
};

Recorder::Recorder(const Scene& scene, std::span<const std::shared_ptr<LiveCamera>> cameras, RecordingOptions options)
    : options_(std::move(options)), status_{options_.folder} {
    const Path& folder = options_.folder;
    if (folder.empty()) throw Error("the name of the folder to record in is empty");
    status_.sizes.resize(cameras.size());
    std::vector<Path> needed{folder / "scene.toml"};
    for (std::size_t index = 0; index < cameras.size(); ++index) {
        if (!cameras[index] || is_remote(scene.cameras[index])) continue;
        std::string name = as_file_name(scene.cameras[index].name);
        const auto path = [&] { return folder / (name + std::string(segments_extension)); };
        while (std::ranges::find(needed, path()) != needed.end()) name += '_';
        needed.push_back(path());
        writers_.push_back(
            std::make_unique<Writer>(Writer{cameras[index], index, path(), scene.cameras[index].time_offset_s}));
        if (!options_.around_tracks_s) writers_.back()->kept.to_s = INFINITY;
    }
    if (writers_.empty() && is_live(scene))
        throw Error("{}: its live cameras send no video here; `voxelscope node --record` records them", scene.title());
    if (writers_.empty()) throw Error("{}: no camera is live, so there is nothing to record", scene.title());
    std::error_code error;
    if (create_directories(folder, error); error)
        throw Error("cannot record in {}: {}", folder.string(), describe_errno(error.value()));
    const FolderLock lock(folder);
    for (const Path& path : needed) {
        if (exists(path, error))
            throw Error("cannot record in {}: it holds {} already", folder.string(), path.filename().string());
    }
    write_scene(scene);
    made_ = std::move(needed);
    for (const std::unique_ptr<Writer>& writer : writers_) {
        if (create_directory(writer->folder, error); error)
            throw Error("cannot write {}: {}", writer->folder.string(), describe_errno(error.value()));
    }
    began_s_ = clock().now_s();
    thread_ = clock().start([this](const std::stop_token& stop) { run(stop); });
    for (const std::unique_ptr<Writer>& writer : writers_)
        writer->camera->set_tap([this, &own = *writer](const PacketPtr& packet) { accept(own, packet); });
}

Recorder::~Recorder() {
    finish();
}

Clock& Recorder::clock() const {
    return writers_[0]->camera->timebase()->clock();
}

/// Afresh, as the comments of the original may hold passwords.
void Recorder::write_scene(const Scene& scene) {
    Scene replay = scene;
    replay.text.clear();
    for (SceneCamera& camera : replay.cameras) {
        if (!camera.mask_picture && !camera.mask_is_painted)
            camera.mask_picture = open_mask(scene, camera, std::nullopt);
        camera.mask_is_painted = camera.mask_picture != nullptr;  // so that it is copied
        camera.mask.clear();
    }
    const Path folder = absolute(options_.folder);
    for (const std::unique_ptr<Writer>& writer : writers_) {
        SceneCamera& camera = replay.cameras[writer->index];
        // Saving makes it relative to the new folder.
        camera.source = {
            (proximate(folder, absolute(scene.resolve("."))) / writer->folder.filename()).lexically_normal().string()};
        camera.frame_rate.reset();
        camera.certificate.clear();
    }
    std::erase_if(replay.cameras, is_remote);
    save_scene(replay, folder / "scene.toml");
}

void Recorder::accept(Writer& writer, const PacketPtr& packet) {
    const std::lock_guard lock(mutex_);
    if (!status_.fault.empty()) return;
    has_heard_ = true;
    writer.needs_keyframe = writer.arrived.bytes() > most_bytes || (writer.needs_keyframe && !packet->is_key());
    if (writer.needs_keyframe) {
        ++status_.dropped;
    } else {
        writer.arrived.push(packet);
    }
}

void Recorder::keep(double from_s, double to_s) {
    if (!options_.around_tracks_s) return;
    const Span span{from_s - *options_.around_tracks_s, to_s + *options_.around_tracks_s};
    const std::lock_guard lock(mutex_);
    wanted_ = wanted_ ? Span{std::min(wanted_->from_s, span.from_s), std::max(wanted_->to_s, span.to_s)} : span;
}

void Recorder::keep(double time_s, std::span<const TrackState> tracks) {
    for (const TrackState& track : tracks) {
        if (track.is_reported()) keep(track.start_s, time_s);
    }
}

void Recorder::write_round() {
    std::unique_lock lock(mutex_);
    const std::optional<Span> wanted = std::exchange(wanted_, {});
    lock.unlock();
    std::uint64_t bytes = 0;
    std::uint64_t frames = 0;
    for (const std::unique_ptr<Writer>& writer : writers_) {
        lock.lock();
        PacketQueue arrived = std::exchange(writer->arrived, {});
        lock.unlock();
        while (!arrived.empty()) writer->undecided.push(arrived.pop());
        writer->write_kept(options_.segment_s);
        if (wanted) {
            const double from_s = wanted->from_s - writer->offset_s;
            writer->kept = {from_s > writer->kept.to_s ? from_s : -INFINITY, wanted->to_s - writer->offset_s};
            writer->write_kept(options_.segment_s);
        }
        if (!writer->undecided.empty())
            writer->forget_before(writer->undecided.packets().back()->time_s - *options_.around_tracks_s - hindsight_s);
        if (writer->segment) writer->segment->flush();
        bytes += writer->bytes;
        frames += writer->frames;
        lock.lock();
        status_.sizes[writer->index] = writer->completed.upright_size;
        lock.unlock();
    }
    lock.lock();
    status_.bytes = bytes;
    status_.frames = frames;
}

void Recorder::run(const std::stop_token& stop) {
    const auto attempt = [&](const auto& work) {
        try {
            work();
            return true;
        } catch (const std::exception& error) {
            const std::lock_guard lock(mutex_);
            if (status_.fault.empty()) status_.fault = error.what();
            return false;
        }
    };
    for (bool goes_on = true; goes_on;) {
        goes_on = clock().sleep(round_s, stop);
        goes_on = attempt([&] { write_round(); }) && goes_on;
    }
    for (const std::unique_ptr<Writer>& writer : writers_) attempt([&] { writer->close(); });
}

void Recorder::finish() {
    if (!thread_.joinable()) return;
    for (const std::unique_ptr<Writer>& writer : writers_) writer->camera->set_tap({});
    thread_ = {};
    if (has_heard_) return;
    std::error_code ignored;
    for (const Path& path : made_) remove(path, ignored);
}

bool Recorder::holds(const LiveCamera& camera) const {
    return std::ranges::any_of(writers_, [&](const auto& writer) { return writer->camera.get() == &camera; });
}

Recorder::Status Recorder::status() const {
    const std::lock_guard lock(mutex_);
    Status status = status_;
    status.elapsed_s = clock().now_s() - began_s_;
    return status;
}

}  // namespace vs
