#pragma once

#include <deque>
#include <map>

#include "engine/nodes/messages.hpp"
#include "engine/nodes/refusals.hpp"
#include "io/mqtt/client.hpp"

namespace vs::node {

/// A node's connection for one camera. It answers centres on a thread of its own, and keeps what they ask for until
/// the camera's thread takes it. Nothing that it hears names a file, or reaches one.
class Uplink {
public:
    /// The run to which a file is played.
    struct Audience {
        Id centre = 0;
        double zero_s = 0;  ///< Its time 0, on the SystemClock.
    };
    struct Steered {
        Rule rule;
        std::shared_ptr<const MaskPicture> mask;
    };
    struct Counts {
        std::uint64_t frames = 0, crops = 0, bytes = 0, refused = 0, missed = 0;
    };

    /// Spots are never held back. Crops and thumbnails get what those leave of `bytes_per_s`, and at least a tenth.
    Uplink(const Broker& broker, const std::string& camera, bool plays_file, double bytes_per_s, Warn warn);

    /// It fills in the node and the number. `cuts` are the crops that may be ordered, each with its spot's pixel.
    void send(Spots spots, std::vector<std::pair<glm::vec2, Crop>> cuts);
    /// How many bytes a thumbnail may have, or 0 if none is due.
    [[nodiscard]] std::size_t room_for_thumbnail() const;
    void send_thumbnail(std::string jpeg);
    /// Why there are no frames. Empty if there are. Of a file, only the centre to which it is played is told.
    void set_cause(std::string cause, Id played_for = 0);
    /// Sends what there is room for. It must be called many times a second.
    void flush();
    /// Tells the centres that this node ends.
    void close();

    /// A rule that has come since the last call.
    std::optional<Steered> take_rule();
    /// Of the centres whose runs have begun, the one that came last.
    [[nodiscard]] std::optional<Audience> audience() const;
    [[nodiscard]] Counts counts() const;

private:
    struct Centre {
        double met_s = 0, called_s = 0;
        std::optional<double> zero_s;
    };
    struct Held {
        std::uint32_t number = 0;
        double sent_s = 0;
        std::vector<std::pair<glm::vec2, Crop>> cuts;
    };
    /// Counts events in each second.
    struct Tally {
        double second = 0;
        int count = 0;

        int add(double now_s);
    };

    void hear(std::string_view bytes);
    void accept(const Call& call);
    void accept(const Rule& rule);
    void accept(const Orders& orders);
    template <class FromNode>
    void accept(const FromNode& message);
    [[nodiscard]] std::optional<Audience> find_audience() const;
    /// Returns what it takes on the link.
    double publish(Message message, MqttMessage::Kind kind, double lasts_s);

    const Id id_ = new_id();
    const std::string topic_;
    const std::size_t topic_bytes_;
    const bool plays_file_;
    const double bytes_per_s_;
    const Warn warn_;

    mutable std::mutex mutex_;
    std::map<Id, Centre> centres_;
    std::optional<Steered> steered_;
    Id steered_by_ = 0, cause_for_ = 0;
    std::uint32_t digest_ = 0;
    std::string cause_, thumbnail_;
    std::deque<Held> held_;
    std::size_t held_crops_ = 0;
    std::deque<std::pair<Id, Crop>> ordered_;
    Tally messages_, rules_;
    Refusals refusals_;
    Counts counts_;
    double credit_bytes_ = 0, urgent_bytes_ = 0, urgent_bytes_per_s_, flushed_s_;
    double thumbnail_s_ = -INFINITY;
    bool is_thumbnail_wanted_ = false;

    MqttClient client_;  ///< Last, as its thread uses the rest.
};

}  // namespace vs::node
