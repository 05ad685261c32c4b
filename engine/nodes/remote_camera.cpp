#include "engine/nodes/remote_camera.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "core/base/error.hpp"
#include "core/settings.hpp"
#include "engine/nodes/clock_match.hpp"
#include "engine/nodes/refusals.hpp"
#include "engine/nodes/relayed.hpp"
#include "engine/nodes/steering.hpp"
#include "io/mqtt/client.hpp"
#include "io/points/dots.hpp"
#include "io/video/thumbnail.hpp"

namespace vs {
namespace {

using State = LiveStatus::State;

constexpr double tick_s = 0.05;
/// A packet that is lost holds up all that follow it, for a few round trips. Moments wait that long.
constexpr double longest_hold_up_s = 1.25;
constexpr double stall_s = 3, first_patience_s = 4, camera_patience_s = 15;
/// A node that plays a file waits this long for the others.
constexpr double gathering_s = 5;
constexpr double longest_queue_s = 4;
constexpr std::size_t most_waiting_spots = std::size_t{1} << 19U, most_waiting_frames = 4096;

class RemoteCamera final : public LiveCamera {
public:
    RemoteCamera(LiveAddress address, const Broker& broker, std::shared_ptr<Timebase> timebase, Warn warn)
        : address_(std::move(address)),
          timebase_(std::move(timebase)),
          topic_bytes_(broker.site.size() + 1 + node::topic_from(address_.node_camera).size()),
          warn_(std::move(warn)),
          client_(broker, {}, {},
                  {node::topic_from(address_.node_camera), [this](std::string_view bytes) { hear(bytes); }}) {
        ++timebase_->unheard_nodes();
        ticker_ = std::jthread([this](const std::stop_token& stop) {
            for (SystemClock clock; clock.sleep(tick_s, stop);) tick();
        });
    }
    ~RemoteCamera() override {
        ticker_ = {};
        if (is_counted_.exchange(false)) --timebase_->unheard_nodes();
    }

    FramePtr take() override;
    void set_tap(Tap /*tap*/) override {}
    void set_warn(Warn warn) override {
        const std::scoped_lock lock(warn_mutex_);
        warn_ = std::move(warn);
    }
    [[nodiscard]] const LiveAddress& address() const override { return address_; }
    [[nodiscard]] const std::shared_ptr<Timebase>& timebase() const override { return timebase_; }
    [[nodiscard]] SourceInfo info() const override {
        const std::scoped_lock lock(mutex_);
        return info_;
    }
    [[nodiscard]] LiveStatus status() const override;
    [[nodiscard]] Delivery delivery() const override;
    [[nodiscard]] node::Steering& steering() { return steering_; }
    void draw_spots(bool draws) {
        const std::scoped_lock drawing(dots_mutex_);
        dots_.draws = draws;
    }

private:
    [[nodiscard]] double now_s() const { return timebase_->clock().now_s(); }
    [[nodiscard]] double period_s() const { return 1 / info_.frame_rate; }
    [[nodiscard]] bool is_heard() const { return now_s() < heard_s_ + stall_s; }

    void hear(std::string_view bytes);
    void admit(node::Id sender);
    std::optional<double> time_of(const node::Spots& spots);
    void accept(node::Spots& spots);
    void accept(node::Answer& answer);
    void accept(node::Thumbnail& thumbnail);
    void accept(node::Crops& crops);
    void accept(node::End& end);
    template <class FromCentre>
    void accept(FromCentre& /*message*/) {
        throw Error("it is not a node's");
    }
    void refuse(const char* why);
    void mark(State state, const std::string& cause = {});

    void tick();
    void judge(const std::string& broker_fault);
    void call();
    void show_thumbnail();
    void send(node::Message message, MqttMessage::Kind kind, double lasts_s);

    const LiveAddress address_;
    const std::shared_ptr<Timebase> timebase_;
    const std::size_t topic_bytes_;
    const node::Id id_ = node::new_id();
    const double began_s_ = now_s();
    const std::shared_ptr<CropOrders> orders_ = std::make_shared<CropOrders>();
    node::Steering steering_{id_};
    std::atomic<bool> is_counted_ = true;  ///< Among the timebase's unheard nodes.

    std::mutex warn_mutex_, dots_mutex_;
    Warn warn_;
    Dots dots_;

    mutable std::mutex mutex_;
    node::Id node_ = 0;
    std::optional<node::Answer> answer_;  ///< The last of that node.
    node::ClockMatch clock_;
    node::FrameTimer timer_{timebase_->latencies()};
    node::Refusals refusals_;
    std::uint64_t refused_by_earlier_nodes_ = 0;
    std::deque<node::Spots> frames_;  ///< With the timebase's times.
    std::size_t waiting_spots_ = 0;
    std::optional<std::uint32_t> number_;  ///< Of the last frame.
    glm::ivec2 size_{0};
    double reach_s_ = -INFINITY;
    std::string jpeg_;  ///< Until it is decoded.
    FramePtr picture_;
    LiveStatus status_;
    LiveStatus::Link link_;
    SourceInfo info_{.is_live = true};
    std::vector<std::string> news_;
    // On the clock.
    double met_s_ = INFINITY, heard_s_ = -INFINITY, delivered_s_ = -INFINITY, lost_s_ = 0;
    double called_s_ = -INFINITY, shown_s_ = -INFINITY, counted_s_ = began_s_, cut_off_s_ = began_s_;
    std::uint64_t counted_bytes_ = 0;
    bool has_told_start_ = false;
    bool are_late_ = false;   ///< The last frame was too old to be used.
    bool has_ended_ = false;  ///< The node has said so, and nothing since.

    // These two last, as their threads use the rest.
    MqttClient client_;
    std::jthread ticker_;
};

/// Tells of each change once.
void RemoteCamera::mark(State state, const std::string& cause) {
    const State before = std::exchange(status_.state, state);
    if (std::exchange(status_.cause, cause) == cause && before == state) return;
    if (state == State::lost) {
        if (before != State::lost) lost_s_ = now_s();
        status_.outages += before == State::live ? 1 : 0;
        news_.push_back(fmt::format("it is {}: {}", before == State::live ? "lost" : "absent", cause));
    } else if (before == State::lost) {
        news_.push_back(fmt::format("{} after {:.0f} s", status_.outages > 0 ? "back" : "joined", now_s() - lost_s_));
    }
    timebase_->notify();
}

void RemoteCamera::refuse(const char* why) {
    if (std::string warning = refusals_.add(why, now_s()); !warning.empty()) news_.push_back(std::move(warning));
}

void RemoteCamera::hear(std::string_view bytes) {
    const std::scoped_lock lock(mutex_);
    link_.bytes += topic_bytes_ + bytes.size();
    try {
        node::Message message = node::decode(bytes);
        std::visit([this](auto& one) { this->accept(one); }, message);
    } catch (const std::exception& error) {
        refuse(error.what());
    }
}

/// A node that has started again has another id, and another clock.
void RemoteCamera::admit(node::Id sender) {
    if (sender != node_) {
        if (is_heard()) throw Error("a second node publishes under this camera's name");
        node_ = sender;
        if (answer_) refused_by_earlier_nodes_ += answer_->refused;
        answer_.reset();
        number_.reset();
        clock_ = {};
        has_told_start_ = false;
    }
    has_ended_ = false;
    if (!is_heard()) met_s_ = now_s();
    heard_s_ = now_s();
    if (is_counted_.exchange(false)) --timebase_->unheard_nodes();
}

/// On the clock. Nothing until the node's clock is known.
std::optional<double> RemoteCamera::time_of(const node::Spots& spots) {
    constexpr double most_ahead_s = 1;
    const bool is_played = spots.played_for != 0;
    const std::optional<double> sent_s =
        is_played ? timebase_->zero_s().value_or(INFINITY) + spots.time_s : clock_.centre_s(spots.time_s);
    if (sent_s && *sent_s > now_s() + most_ahead_s) throw Error("its time lies ahead");
    if (!sent_s || is_played) return sent_s;
    std::optional<double> told_s;
    if (spots.camera_utc_s != 0) told_s = spots.camera_utc_s - timebase_->clock().unix_zero_s();
    const double taken_s = timer_.taken_s(*sent_s, told_s);
    status_.follows_wall_clock = timer_.believes_clock();
    status_.clock_behind_s = told_s ? std::optional(taken_s - *told_s) : std::nullopt;
    return taken_s;
}

void RemoteCamera::accept(node::Spots& spots) {
    constexpr std::uint32_t longest_gap = 1U << 24U;
    admit(spots.node);
    if (spots.played_for != 0 && spots.played_for != id_) return;
    const std::optional<double> taken_s = time_of(spots);
    if (!taken_s) return;

    ++status_.received;
    if (const std::uint32_t gap = spots.number - number_.value_or(spots.number - 1) - 1; gap < longest_gap)
        status_.dropped += gap;
    number_ = spots.number;
    // An old one must not set the zero of time.
    const bool is_late = spots.played_for == 0 && *taken_s < now_s() - 2 * longest_queue_s;
    are_late_ = is_late;
    if (!is_late && spots.played_for == 0) spots.time_s = timebase_->count(*taken_s);
    if (is_late || spots.time_s <= reach_s_) {
        ++status_.dropped;
        return;
    }
    reach_s_ = spots.time_s;
    delivered_s_ = now_s();
    size_ = spots.size;
    info_.frame_rate = status_.rate = 1 / static_cast<double>(spots.period_s);
    if (info_.format.empty()) std::tie(info_.size, info_.format) = std::pair(size_, "spots from a node");
    waiting_spots_ += spots.spots.size();
    frames_.push_back(std::move(spots));
    for (; waiting_spots_ > most_waiting_spots || frames_.size() > most_waiting_frames ||
           frames_.front().time_s < reach_s_ - longest_queue_s;
         frames_.pop_front()) {
        waiting_spots_ -= frames_.front().spots.size();
        ++status_.dropped;
    }
    mark(State::live);
    timebase_->notify();
}

void RemoteCamera::accept(node::Answer& answer) {
    admit(answer.node);
    if (answer.centre != id_) return;
    if (answer.called_s < began_s_ || answer.called_s > now_s()) throw Error("it answers no call");
    clock_.add(answer.called_s, answer.answered_s, now_s());
    link_.round_trip_s = clock_.round_trip_s();
    link_.plays_file = answer.plays_file;
    answer_ = std::move(answer);
}

void RemoteCamera::accept(node::Thumbnail& thumbnail) {
    admit(thumbnail.node);
    jpeg_ = std::move(thumbnail.jpeg);
}

void RemoteCamera::accept(node::Crops& crops) {
    admit(crops.node);
    if (crops.centre != id_) return;
    for (const Crop& crop : crops.crops) orders_->deliver(crop);
}

void RemoteCamera::accept(node::End& end) {
    if (end.node != node_) return;
    heard_s_ = -INFINITY;
    has_ended_ = true;
    mark(State::lost, end.is_orderly ? "its node has stopped" : "its node was killed, or has lost the broker");
}

FramePtr RemoteCamera::take() {
    std::unique_lock lock(mutex_);
    if (frames_.empty()) return nullptr;
    const node::Spots spots = std::move(frames_.front());
    frames_.pop_front();
    waiting_spots_ -= spots.spots.size();
    const FramePtr picture = picture_ && picture_->planes.size == spots.size ? picture_ : nullptr;
    lock.unlock();
    const std::scoped_lock drawing(dots_mutex_);
    return relayed_frame(dots_, spots, picture, orders_);
}

LiveStatus RemoteCamera::status() const {
    const std::scoped_lock lock(mutex_);
    LiveStatus status = status_;
    status.is_connected = is_heard() && (!answer_ || answer_->cause.empty());
    status.link = link_;
    status.link->refused = refusals_.count() + refused_by_earlier_nodes_ + (answer_ ? answer_->refused : 0);
    return status;
}

LiveCamera::Delivery RemoteCamera::delivery() const {
    const std::scoped_lock lock(mutex_);
    const bool is_silent = now_s() - delivered_s_ > longest_hold_up_s + 2 * period_s();
    return {status_.state == State::live && !is_silent, period_s(), reach_s_, longest_hold_up_s};
}

/// Frames say that all is well. What is said besides counts only once they have stopped.
void RemoteCamera::judge(const std::string& broker_fault) {
    constexpr double least_silence_s = 0.25;
    const double silence_s = now_s() - delivered_s_ - 2.5 * period_s();
    if (silence_s < least_silence_s) return;
    if (!broker_fault.empty()) {
        cut_off_s_ = now_s();
        has_ended_ = false;
        return mark(State::lost, broker_fault);
    }
    if (has_ended_) return;
    if (!is_heard()) {
        // After an outage of the broker, a node needs a moment to come back.
        if (now_s() > cut_off_s_ + first_patience_s) mark(State::lost, "no node answers for it");
        return;
    }
    if (answer_ && !answer_->cause.empty()) return mark(State::lost, "at its node, " + answer_->cause);
    if (status_.state == State::live ? silence_s <= stall_s : now_s() <= std::max(met_s_, lost_s_) + camera_patience_s)
        return;
    if (are_late_) return mark(State::lost, "its frames come too late; its link is too thin, or its node too slow");
    mark(State::lost, answer_ ? "its node sends no frames that can be used" : "its node does not hear the centre");
}

void RemoteCamera::send(node::Message message, MqttMessage::Kind kind, double lasts_s) {
    client_.publish({node::topic_to(address_.node_camera), node::encode(std::move(message)), kind,
                     SystemClock().now_s() + lasts_s, false});
}

void RemoteCamera::call() {
    constexpr double usual_period_s = 0.5, searching_period_s = 0.25;
    const bool plays = is_heard() && answer_ && answer_->plays_file;
    if (plays && now_s() > began_s_ + searching_period_s &&
        (timebase_->unheard_nodes() <= 0 || now_s() > met_s_ + gathering_s))
        timebase_->count(now_s());
    const std::optional<double> run_s = plays ? timebase_->now_s() : std::nullopt;
    const bool is_news = std::exchange(has_told_start_, run_s.has_value()) != run_s.has_value();
    const bool is_urgent = is_news || (is_heard() && !plays && clock_.is_young());
    if (!is_urgent && now_s() < called_s_ + (is_heard() ? usual_period_s : searching_period_s)) return;
    called_s_ = now_s();
    const bool wants_thumbnail = jpeg_.empty() && (!picture_ || picture_->planes.size != size_);
    send(node::Call{id_, called_s_, wants_thumbnail, run_s.has_value(), run_s.value_or(0)}, MqttMessage::Kind::urgent,
         searching_period_s);
}

void RemoteCamera::show_thumbnail() {
    constexpr double least_period_s = 1;
    std::unique_lock lock(mutex_);
    if (jpeg_.empty() || size_.x == 0 || now_s() < shown_s_ + least_period_s) return;
    shown_s_ = now_s();
    const std::string jpeg = std::exchange(jpeg_, {});
    const glm::ivec2 size = size_;
    lock.unlock();
    try {
        FramePtr picture = decode_thumbnail(jpeg, size);
        lock.lock();
        picture_ = std::move(picture);
    } catch (const std::exception& error) {
        lock.lock();
        refuse(error.what());
    }
}

void RemoteCamera::tick() {
    constexpr double counting_s = 2, orders_last_s = 5;
    show_thumbnail();
    const std::string broker_fault = client_.fault();
    std::unique_lock lock(mutex_);
    const std::optional<node::Answer> answer = is_heard() ? answer_ : std::nullopt;
    std::vector<std::string> news = std::exchange(news_, {});
    lock.unlock();
    // Before the call that starts a file.
    if (std::optional<node::Rule> rule = steering_.due(answer, now_s(), news))
        send(std::move(*rule), MqttMessage::Kind::urgent, orders_last_s);
    if (std::vector<node::Orders::Order> orders = orders_->take_unsent(); !orders.empty())
        send(node::Orders{id_, std::move(orders)}, MqttMessage::Kind::bulk, orders_last_s);

    lock.lock();
    judge(broker_fault);
    if (answer || !answer_ || !is_heard()) call();
    if (now_s() >= counted_s_ + counting_s) {
        const auto bytes = static_cast<double>(link_.bytes - std::exchange(counted_bytes_, link_.bytes));
        link_.bytes_per_s = bytes / (now_s() - counted_s_);
        counted_s_ = now_s();
    }
    lock.unlock();
    const std::scoped_lock telling(warn_mutex_);
    if (warn_) std::ranges::for_each(news, warn_);
}

}  // namespace

std::shared_ptr<LiveCamera> open_remote_camera(LiveAddress address, std::shared_ptr<Timebase> timebase, Warn warn) {
    const Broker broker = Broker::parse(address.source, address.certificate);
    return std::make_shared<RemoteCamera>(std::move(address), broker, std::move(timebase), std::move(warn));
}

void draw_node_spots(LiveCamera* connected, bool draws) {
    if (auto* remote = dynamic_cast<RemoteCamera*>(connected)) remote->draw_spots(draws);
}

void steer_node(LiveCamera* connected, const Scene& scene, const SceneCamera& camera, bool insists) {
    auto* remote = dynamic_cast<RemoteCamera*>(connected);
    if (remote == nullptr) return;
    const MotionSettings& motion = scene.settings->motion;
    const glm::ivec2 size = nominal_size(camera.calibration);
    const float focal = std::clamp(static_cast<float>(intrinsics_for(camera.calibration, size).focal.x / size.x),
                                   node::Rule::least_focal, node::Rule::most_focal);
    remote->steering().want({.model = motion_model_in_use(*scene.settings),
                             .threshold = camera.threshold.value_or(motion.threshold),
                             .sigmas = camera.sigmas.value_or(motion.sigmas),
                             .is_enabled = camera.is_enabled,
                             .focal = scene.rig.is_followed ? focal : 0,
                             .is_fisheye = camera.calibration.kind == LensKind::fisheye},
                            camera.mask_picture, insists);
}

}  // namespace vs
