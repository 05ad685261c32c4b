#include "engine/nodes/relayed.hpp"

#include <algorithm>
#include <limits>

#include "io/points/dots.hpp"

namespace vs {
namespace {

/// A node leaves orders unanswered when its link is too thin for them. The oldest are then given up.
constexpr std::size_t most_orders = 2048;

}  // namespace

void CropOrders::add(node::Orders::Order order, const Crop& label) {
    const std::scoped_lock lock(mutex_);
    if (unsent_.size() >= most_orders) return;
    if (last_ticket_ == std::numeric_limits<int>::max()) {
        open_.clear();
        last_ticket_ = 0;
    }
    order.ticket = ++last_ticket_;
    unsent_.push_back(order);
    open_[order.ticket] = {label.id, label.camera, label.time_s};
    if (open_.size() > most_orders) open_.erase(open_.begin());
}

std::vector<node::Orders::Order> CropOrders::take_unsent() {
    const std::scoped_lock lock(mutex_);
    const auto end = unsent_.begin() + static_cast<std::ptrdiff_t>(std::min(unsent_.size(), node::most_crops));
    std::vector<node::Orders::Order> taken(unsent_.begin(), end);
    unsent_.erase(unsent_.begin(), end);
    return taken;
}

void CropOrders::deliver(const Crop& crop) {
    const std::scoped_lock lock(mutex_);
    const auto order = open_.extract(crop.id);
    if (!order || delivered_.size() >= most_orders) return;
    Crop& labelled = delivered_.emplace_back(crop);
    labelled.id = order.mapped().id;
    labelled.camera = order.mapped().camera;
    labelled.time_s = order.mapped().time_s;
}

void CropOrders::take_delivered(std::vector<Crop>& crops) {
    const std::scoped_lock lock(mutex_);
    crops.insert(crops.end(), delivered_.begin(), delivered_.end());
    delivered_.clear();
}

FramePtr relayed_frame(Dots& dots, const node::Spots& spots, FramePtr picture, std::shared_ptr<CropOrders> orders) {
    return dots.frame_of(
        spots.spots, spots.size, spots.time_s,
        std::make_shared<Relayed>(Relayed{spots.node, spots.number, spots.blindness, spots.changed_share, spots.sway,
                                          std::move(picture), std::move(orders)}));
}

}  // namespace vs
