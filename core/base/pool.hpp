#pragma once

#include <memory>
#include <vector>

namespace vs {

/// Hands out objects again once nobody refers to them, so that a running source or engine allocates nothing.
template <class Item>
class Pool {
public:
    std::shared_ptr<Item> take() {
        for (const std::shared_ptr<Item>& item : items_) {
            if (item.use_count() != 1) continue;
            // use_count() orders nothing. Dropping a reference does, after the last reader's own drop.
            std::shared_ptr<Item>(item).reset();
            return item;
        }
        return items_.emplace_back(std::make_shared<Item>());
    }

private:
    std::vector<std::shared_ptr<Item>> items_;
};

}  // namespace vs
