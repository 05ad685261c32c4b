#pragma once

#include <memory>
#include <vector>

namespace vs {

/// Hands out frames again once nobody refers to them, so that a running source allocates nothing.
/// `Owner` derives from Frame and holds the pixels.
template <class Owner>
class FramePool {
public:
    std::shared_ptr<Owner> take() {
        for (const std::shared_ptr<Owner>& frame : frames_) {
            if (frame.use_count() != 1) continue;
            // use_count() orders nothing. Dropping a reference does, after the last reader's own drop.
            std::shared_ptr<Owner>(frame).reset();
            return frame;
        }
        return frames_.emplace_back(std::make_shared<Owner>());
    }

private:
    std::vector<std::shared_ptr<Owner>> frames_;
};

}  // namespace vs
