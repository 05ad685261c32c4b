#include "track/ranking.hpp"

#include <hwy/contrib/sort/vqsort.h>

namespace vs {

void Ranking::sort() {
    thread_local const hwy::Sorter sorter;
    sorter(keys_.data(), keys_.size(), hwy::SortAscending());
}

}  // namespace vs
