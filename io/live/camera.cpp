#include "io/live/camera.hpp"

#include <algorithm>
#include <utility>

#include "core/backend/inlet.hpp"
#include "io/live/connection/bare_address.hpp"
#include "io/live/connection/display_order.hpp"
#include "io/live/connection/stream_clock.hpp"
#include "io/live/packet.hpp"
#include "io/video/converter.hpp"
#include "scene/address.hpp"

namespace vs {
namespace {

using State = LiveStatus::State;

/// A backlog waits undecoded, where it takes little memory.
constexpr std::size_t most_frames = 4;
constexpr std::size_t most_waiting_bytes = std::size_t{64} << 20U;
constexpr std::size_t most_group_bytes = std::size_t{16} << 20U;
constexpr double longest_wait_s = 2.5;

constexpr double stall_s = 3;
/// Later attempts wait longer, for a camera that is slow to start.
constexpr double first_patience_s = 4, most_patience_s = 12;
constexpr double first_pause_s = 0.25, longest_pause_s = 5, pause_after_refusal_s = 30;

class StreamCamera final : public LiveCamera {
public:
    StreamCamera(LiveAddress address, std::shared_ptr<Timebase> timebase, const SourceOptions& options, bool decodes,
                 Connector connector);
    ~StreamCamera() override;

    FramePtr take() override;
    void set_tap(Tap tap) override;
    void set_warn(Warn warn) override;
    [[nodiscard]] const LiveAddress& address() const override;
    [[nodiscard]] const std::shared_ptr<Timebase>& timebase() const override;
    [[nodiscard]] SourceInfo info() const override;
    [[nodiscard]] LiveStatus status() const override;
    [[nodiscard]] Delivery delivery() const override;

private:
    struct Shared;

    std::shared_ptr<Shared> shared_;
    std::jthread receiver_, decoder_;
};

struct StreamCamera::Shared {
    Shared(LiveAddress its_address, std::shared_ptr<Timebase> its_timebase, bool it_decodes, Connector its_connector)
        : address(std::move(its_address)),
          timebase(std::move(its_timebase)),
          decodes(it_decodes),
          connector(std::move(its_connector)) {}

    void receive();
    std::unique_ptr<Connection> open(double patience_s);
    void read_all(double patience_s);
    void pass_on(const PacketPtr& packet);
    void enqueue(const PacketPtr& packet);
    void decode(const SourceOptions& options);
    PacketPtr next_packet();
    void deliver(FramePtr frame, const Packet& cause);
    void mark(State state, const std::string& cause = {});

    const LiveAddress address;
    const bool listens = is_listened_at(address.source);
    const std::shared_ptr<Timebase> timebase;
    Clock& clock = timebase->clock();
    const int number = timebase->latencies().join();
    const bool decodes;
    const Connector connector;
    std::atomic<bool> stop = false;

    std::mutex hooks_mutex;  ///< Held while they run. Taken before `mutex`.
    Warn warn;
    Tap tap;
    PacketQueue group;  ///< Since the last keyframe, for a new tap.

    std::mutex mutex;
    std::condition_variable_any changed;
    std::shared_ptr<const StreamHeader> connected;
    PacketQueue packets;
    std::deque<FramePtr> frames;
    LiveStatus status;
    SourceInfo info{.frame_rate = address.frame_rate.value_or(30), .is_live = true};
    double received_s = -INFINITY, decoded_s = -INFINITY;  ///< The times of the newest packet and frame.
    double delivered_at_s = 0, lost_at_s = 0;              ///< On the clock.
    bool needs_keyframe = false;
    bool decoder_is_slow = false;
    bool is_stuck = false;  ///< The receiving thread is in a call that nothing interrupts.
    bool has_ended = false;
};

/// Tells of each change once, however often an attempt fails in the same way.
void StreamCamera::Shared::mark(State state, const std::string& cause) {
    const std::lock_guard hooks(hooks_mutex);
    std::string news;
    {
        const std::lock_guard lock(mutex);
        if (state == State::live && !connected) return;
        const State before = std::exchange(status.state, state);
        if (std::exchange(status.cause, cause) == cause && before == state) return;
        if (state == State::lost) {
            if (before != State::lost) lost_at_s = clock.now_s();
            status.outages += before == State::live ? 1 : 0;
            news = fmt::format("{} is {}: {}; trying again", shown_address(address.source),
                               before == State::live ? "lost" : "absent", cause);
        } else if (before == State::lost) {
            news = fmt::format("{} after {:.0f} s", status.outages > 0 ? "back" : "joined", clock.now_s() - lost_at_s);
        }
    }
    timebase->notify();
    if (warn && !news.empty()) warn(news);
}

void StreamCamera::Shared::receive() {
    double pause_s = first_pause_s;
    double patience_s = first_patience_s;
    while (!stop) {
        const double began_s = clock.now_s();
        std::string cause;
        try {
            read_all(patience_s);
        } catch (const LoginRefused& refusal) {
            cause = refusal.what();
            pause_s = pause_after_refusal_s;
        } catch (const std::exception& error) {
            cause = error.what();
        }
        {
            const std::lock_guard hooks(hooks_mutex);
            group.clear();
        }
        std::unique_lock lock(mutex);
        const bool worked = std::exchange(connected, nullptr) != nullptr;
        lock.unlock();
        if (!stop) mark(State::lost, cause);
        const double lasted_s = clock.now_s() - began_s;
        if (worked && lasted_s > longest_pause_s) pause_s = first_pause_s;
        if (!worked && lasted_s >= patience_s) patience_s = most_patience_s;
        if (listens) pause_s = lasted_s > first_pause_s ? 0 : first_pause_s;  // the camera may call at any time
        lock.lock();
        clock.wait_until(changed, lock, {}, clock.now_s() + pause_s, [&] { return stop.load(); });
        pause_s = std::min(1.5 * pause_s, longest_pause_s);
    }
    timebase->latencies().leave(number);
    const std::lock_guard lock(mutex);
    has_ended = true;
    changed.notify_all();
}

/// A listener has no limit, and the look-up of a name outlasts any when the name server is away. So another thread
/// keeps the time.
std::unique_ptr<Connection> StreamCamera::Shared::open(double patience_s) {
    const std::jthread watchdog = clock.start([&](const std::stop_token& done) {
        if (!clock.sleep(patience_s + 0.3, done)) return;
        std::unique_lock lock(mutex);
        is_stuck = !listens;
        changed.notify_all();
        lock.unlock();
        mark(State::lost, fmt::format("{} for {:.0f} s", listens ? "no video was sent here" : "no answer", patience_s));
        clock.sleep(INFINITY, done);
        lock.lock();
        is_stuck = false;
    });
    return connector(address, clock, stop, patience_s);
}

/// Ends only by throwing.
void StreamCamera::Shared::read_all(double patience_s) {
    const double began_s = clock.now_s();
    const std::unique_ptr<Connection> connection = open(patience_s);
    StreamClock stream(1 / address.frame_rate.value_or(30), connection->has_stamps(), timebase->latencies(), number);
    DisplayOrder order;
    std::vector<PlacedPacket> untimed;
    bool has_keyframe = false;
    for (double limit_s = std::max(patience_s - (clock.now_s() - began_s), listens ? stall_s : 1.0);;
         limit_s = stall_s) {
        auto [packet, reading] = connection->read(std::max(limit_s, 2.5 * stream.period_s()));
        const double position_s = stream.note(reading);
        const bool is_first_keyframe = packet->is_key() && !std::exchange(has_keyframe, true);
        bool is_starved = false;
        {
            const std::lock_guard lock(mutex);
            if (std::exchange(connected, packet->header) != packet->header || is_first_keyframe)
                delivered_at_s = packet->arrival_s;
            info.frame_rate = status.rate = 1 / stream.period_s();
            status.follows_wall_clock = stream.follows_wall_clock();
            status.clock_behind_s = stream.clock_behind_s();
            is_starved = frames.empty() && packet->arrival_s - delivered_at_s > stall_s + 6 * stream.period_s();
        }
        if (is_starved) mark(State::lost, has_keyframe ? "its frames cannot be decoded" : "no keyframe has come yet");
        if (has_keyframe) untimed.push_back({std::move(packet), position_s});
        if (untimed.empty() || (!stream.is_settled() && untimed.size() < 1000)) continue;
        const std::size_t count = stream.has_stamps() ? untimed.size() : order.arrange(untimed);
        for (const auto& [ready, its_position_s] : std::span(untimed).first(count)) {
            ready->time_s = timebase->count(stream.time_of(its_position_s));
            ready->data->pts = std::llround(ready->time_s / av_q2d(StreamHeader::tick));
            ready->data->dts = AV_NOPTS_VALUE;
            pass_on(ready);
        }
        untimed.erase(untimed.begin(), untimed.begin() + static_cast<std::ptrdiff_t>(count));
    }
}

void StreamCamera::Shared::pass_on(const PacketPtr& packet) {
    {
        const std::lock_guard hooks(hooks_mutex);
        if (packet->is_key() || group.bytes() > most_group_bytes) group.clear();
        if (packet->is_key() || !group.empty()) group.push(packet);
        if (tap) tap(packet);
    }
    enqueue(packet);
    if (!decodes) mark(State::live);
}

/// Whole groups go, as the rest of one could not be decoded.
void StreamCamera::Shared::enqueue(const PacketPtr& packet) {
    const std::lock_guard lock(mutex);
    ++status.received;
    if (!decodes) {
        delivered_at_s = packet->arrival_s;
        return;
    }
    received_s = packet->time_s;
    needs_keyframe = needs_keyframe && !packet->is_key();
    if (needs_keyframe) {
        ++status.dropped;
        return;
    }
    packets.push(packet);
    while (packets.bytes() > most_waiting_bytes + packet->bytes() ||
           (!packets.empty() && packet->arrival_s - packets.front().arrival_s > longest_wait_s &&
            packets.next_group() != nullptr)) {
        status.dropped += packets.drop_group();
        needs_keyframe = packets.empty();
        decoder_is_slow = decoder_is_slow || frames.empty();
    }
    changed.notify_all();
}

PacketPtr StreamCamera::Shared::next_packet() {
    std::unique_lock lock(mutex);
    clock.wait_until(changed, lock, {}, INFINITY,
                     [&] { return stop || (!packets.empty() && frames.size() < most_frames); });
    return stop ? nullptr : packets.pop();
}

void StreamCamera::Shared::deliver(FramePtr frame, const Packet& cause) {
    bool is_news = false;
    {
        const std::lock_guard lock(mutex);
        delivered_at_s = clock.now_s();
        is_news = status.state != State::live && cause.header == connected;
        if (frame->time_s > decoded_s) {
            decoded_s = frame->time_s;
            frames.push_back(std::move(frame));
        } else {
            ++status.dropped;  // its clock was put back
        }
    }
    is_news ? mark(State::live) : timebase->notify();
}

void StreamCamera::Shared::decode(const SourceOptions& options) {
    Converter converter(options.inlet.get());
    const Owned<AVFrame> picture(av_frame_alloc());
    std::shared_ptr<const StreamHeader> header;
    Owned<AVCodecContext> codec;
    bool is_prompt = true;
    // As many frames as a backlog would need stay in use, so that the memory at dusk is the memory at dawn.
    std::array<FramePtr, most_frames + 4> latest;
    std::size_t count = 0;
    while (const PacketPtr packet = next_packet()) {
        try {
            std::unique_lock lock(mutex);
            // Decoding several frames at once delays each, so it is the last resort.
            if (packet->is_key() && decoder_is_slow && std::exchange(is_prompt, false)) header.reset();
            lock.unlock();
            if (std::exchange(header, packet->header) != packet->header) {
                // The old pictures go first, so that the new ones can take their place.
                codec.reset();
                latest = {};
                converter = Converter(options.inlet.get());
                codec = open_codec(header->stream(), {options.threads, options.inlet.get(), is_prompt});
            }
            if (!codec || avcodec_send_packet(codec.get(), packet->data.get()) < 0) {
                const std::lock_guard counting(mutex);
                ++status.dropped;
            }
            while (codec && avcodec_receive_frame(codec.get(), picture.get()) >= 0) {
                const std::int64_t ticks = picture->pts != AV_NOPTS_VALUE ? picture->pts : packet->data->pts;
                const std::string format = Converter::describe(*picture, header->stream());
                FramePtr frame = converter.convert(*picture, header->stream(),
                                                   static_cast<double>(ticks) * av_q2d(StreamHeader::tick));
                if (options.inlet && !frame->on_device) frame = options.inlet->admit(*frame);
                lock.lock();
                if (info.format.empty()) std::tie(info.size, info.format) = std::tie(frame->planes.size, format);
                lock.unlock();
                latest[count++ % latest.size()] = frame;
                deliver(std::move(frame), *packet);
            }
        } catch (const std::exception& error) {
            mark(State::lost, error.what());
            const std::lock_guard lock(mutex);
            ++status.dropped;
            delivered_at_s = clock.now_s();  // this cause says more than that there is no picture
        }
    }
}

StreamCamera::StreamCamera(LiveAddress address, std::shared_ptr<Timebase> timebase, const SourceOptions& options,
                           bool decodes, Connector connector)
    : shared_(std::make_shared<Shared>(std::move(address), std::move(timebase), decodes, std::move(connector))) {
    check_live_source(shared_->address);
    shared_->warn = options.warn;
    Clock& clock = shared_->clock;
    if (decodes)
        decoder_ = clock.start([shared = shared_.get(), options](const std::stop_token&) { shared->decode(options); });
    receiver_ = clock.start([shared = shared_](const std::stop_token&) { shared->receive(); });
}

StreamCamera::~StreamCamera() {
    set_warn({});
    set_tap({});
    std::unique_lock lock(shared_->mutex);
    shared_->stop = true;
    shared_->changed.notify_all();
    Clock& clock = shared_->clock;
    clock.wait_until(shared_->changed, lock, {}, clock.now_s() + 1,
                     [&] { return shared_->has_ended || shared_->is_stuck; });
    const bool has_ended = shared_->has_ended;
    lock.unlock();
    // Nothing interrupts the look-up of a name. That thread then ends by itself, and holds no frame.
    if (!has_ended) receiver_.detach();
    receiver_ = {};
    decoder_ = {};
    lock.lock();
    shared_->frames.clear();
}

FramePtr StreamCamera::take() {
    const std::lock_guard lock(shared_->mutex);
    if (shared_->frames.empty()) return nullptr;
    FramePtr frame = std::move(shared_->frames.front());
    shared_->frames.pop_front();
    // The decoder may have waited for room, which is not the camera's silence.
    if (!shared_->packets.empty()) shared_->delivered_at_s = shared_->clock.now_s();
    shared_->changed.notify_all();
    return frame;
}

void StreamCamera::set_tap(Tap tap) {
    const std::lock_guard hooks(shared_->hooks_mutex);
    shared_->tap = std::move(tap);
    if (shared_->tap) std::ranges::for_each(shared_->group.packets(), shared_->tap);
}

void StreamCamera::set_warn(Warn warn) {
    const std::lock_guard hooks(shared_->hooks_mutex);
    shared_->warn = std::move(warn);
}

const LiveAddress& StreamCamera::address() const {
    return shared_->address;
}

const std::shared_ptr<Timebase>& StreamCamera::timebase() const {
    return shared_->timebase;
}

SourceInfo StreamCamera::info() const {
    const std::lock_guard lock(shared_->mutex);
    return shared_->info;
}

LiveStatus StreamCamera::status() const {
    const std::lock_guard lock(shared_->mutex);
    LiveStatus status = shared_->status;
    status.is_connected = shared_->connected != nullptr;
    return status;
}

StreamCamera::Delivery StreamCamera::delivery() const {
    constexpr double longest_silence_s = 0.25;
    Shared& shared = *shared_;
    const std::lock_guard lock(shared.mutex);
    const double period_s = 1 / shared.info.frame_rate;
    const bool is_silent = shared.clock.now_s() - shared.delivered_at_s > longest_silence_s + 2 * period_s;
    return {shared.status.state == State::live && (!is_silent || !shared.packets.empty()), period_s,
            shared.frames.size() >= most_frames ? shared.received_s : shared.decoded_s};
}

}  // namespace

std::shared_ptr<LiveCamera> open_stream_camera(LiveAddress address, std::shared_ptr<Timebase> timebase,
                                               const SourceOptions& options, bool decodes, Connector connector) {
    return std::make_shared<StreamCamera>(std::move(address), std::move(timebase), options, decodes,
                                          std::move(connector));
}

}  // namespace vs
