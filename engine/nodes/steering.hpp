#pragma once

#include <mutex>
#include <optional>

#include "engine/nodes/messages.hpp"

namespace vs::node {

/// Sees to it that a node has its centre's Rule, also after either has been away. Of several centres, the last to have
/// started or changed its rule has its way, and the others have theirs again once it has gone.
class Steering {
public:
    explicit Steering(Id centre) : centre_(centre) {}

    /// Any thread may call it. `rule` has neither its centre nor its mask yet.
    void want(const Rule& rule, std::shared_ptr<const MaskPicture> mask, bool insists);
    /// What to send now, given the node's last answer if it is there. It adds any warnings to `news`. For one thread.
    std::optional<Rule> due(const std::optional<Answer>& answer, double now_s, std::vector<std::string>& news);

private:
    struct Wish {
        Rule rule;
        std::shared_ptr<const MaskPicture> mask;
        bool insists = false;
    };

    void adopt(Wish wish, std::vector<std::string>& news);

    const Id centre_;
    std::mutex mutex_;
    std::optional<Wish> new_wish_;

    std::optional<Wish> wish_;  ///< Whole.
    std::uint32_t digest_ = 0;
    Id node_ = 0;
    double adopted_s_ = -INFINITY, sent_s_ = -INFINITY, pause_s_ = 0;
    bool is_overruled_ = false;
};

}  // namespace vs::node
