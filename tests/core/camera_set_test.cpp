#include "core/base/camera_set.hpp"

#include <algorithm>
#include <iterator>
#include <random>
#include <set>
#include <vector>

#include <gtest/gtest.h>

namespace vs::test {
namespace {

using Plain = std::set<std::size_t>;

template <class Set>
void expect_same(const Set& cameras, const Plain& plain, std::size_t capacity) {
    std::vector<std::size_t> walked;
    for (const std::size_t camera : cameras) walked.push_back(camera);
    EXPECT_EQ(walked, std::vector(plain.begin(), plain.end()));
    EXPECT_EQ(cameras.count(), std::ssize(plain));
    EXPECT_EQ(cameras.none(), plain.empty());
    for (std::size_t camera = 0; camera < capacity; ++camera) EXPECT_EQ(cameras[camera], plain.contains(camera));
}

template <int capacity>
void compare_with_plain_sets() {
    using Set = BasicCameraSet<capacity>;
    std::minstd_rand random(301);
    for (std::size_t trial = 0; trial <= capacity; ++trial) {
        Set some;
        Plain plain;
        for (std::size_t left = random() % 40; left > 0; --left) some.set(*plain.insert(random() % capacity).first);
        const std::size_t gone = random() % capacity;
        some.reset(gone);
        plain.erase(gone);
        expect_same(some, plain, capacity);
        expect_same(some & Set::below(trial), {plain.begin(), plain.lower_bound(trial)}, capacity);
        expect_same(some & ~Set::below(trial), {plain.lower_bound(trial), plain.end()}, capacity);
        plain.insert(gone);
        expect_same(some | Set::only(gone), plain, capacity);
    }
}

TEST(CameraSet, DoesWhatAPlainSetDoes) {
    compare_with_plain_sets<few_cameras>();
    compare_with_plain_sets<max_cameras>();
}

}  // namespace
}  // namespace vs::test
