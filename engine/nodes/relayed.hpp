// What a frame from a node brings beside its points.
#pragma once

#include <map>
#include <mutex>

#include "core/pictures/frame.hpp"
#include "engine/nodes/messages.hpp"

namespace vs {

class Dots;

/// The crops that the centre wants of one node, until they come. Any thread may call it.
class CropOrders {
public:
    /// The crop will have the id, time and camera of `label`.
    void add(node::Orders::Order order, const Crop& label);
    /// Those that have yet to be sent, as many as fit into a message.
    std::vector<node::Orders::Order> take_unsent();
    /// One that nobody has ordered is ignored.
    void deliver(const Crop& crop);
    void take_delivered(std::vector<Crop>& crops);

private:
    struct Label {
        int id = 0, camera = 0;
        double time_s = 0;
    };

    std::mutex mutex_;
    std::vector<node::Orders::Order> unsent_;
    std::map<int, Label> open_;  ///< By ticket.
    std::vector<Crop> delivered_;
    int last_ticket_ = 0;
};

struct Relayed {
    node::Id node = 0;
    std::uint32_t number = 0;
    Blindness blindness = Blindness::none;
    float changed_share = 0;
    SeenSway sway;     ///< Its turn is about the camera's own axes.
    FramePtr picture;  ///< The node's last, stretched to the frame's size. Null for none.
    std::shared_ptr<CropOrders> orders;
};

FramePtr relayed_frame(Dots& dots, const node::Spots& spots, FramePtr picture, std::shared_ptr<CropOrders> orders);

}  // namespace vs
