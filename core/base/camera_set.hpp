// A set of cameras, for the host and the device alike.
#pragma once

#include <cstddef>

#include "core/base/hd.hpp"

namespace vs {

/// One bit for each of the first `capacity` cameras. No word is chosen by a variable index, so a GPU keeps the set in
/// registers.
template <int capacity>
struct BasicCameraSet {
    static constexpr int word_bits = 32;
    static constexpr int word_count = capacity / word_bits;

    std::uint32_t words[word_count] = {};  // NOLINT(modernize-avoid-c-arrays): the device has no std::array

    constexpr BasicCameraSet() = default;
    /// Bit n stands for camera n.
    VS_HD constexpr explicit BasicCameraSet(std::uint32_t bits) { words[0] = bits; }

    template <class Index>
    VS_HD static constexpr BasicCameraSet only(Index camera) {
        BasicCameraSet cameras;
        cameras.set(camera);
        return cameras;
    }
    /// The cameras from 0 to `count` - 1.
    template <class Index>
    VS_HD static constexpr BasicCameraSet below(Index count) {
        BasicCameraSet cameras;
        for (int word = 0; word < word_count; ++word) {
            const int bits = clamped(static_cast<int>(count) - word * word_bits, 0, word_bits);
            cameras.words[word] = static_cast<std::uint32_t>((std::uint64_t{1} << bits) - 1);
        }
        return cameras;
    }

    template <class Index>
    VS_HD constexpr bool operator[](Index camera) const {
        std::uint32_t bits = words[0];
        for (int word = 1; word < word_count; ++word) bits = word_of(camera) == word ? words[word] : bits;
        return (bits >> place_of(camera) & 1U) != 0;
    }
    /// Adds the camera if `wanted`, and otherwise leaves the set as it is.
    template <class Index>
    VS_HD constexpr void add_if(bool wanted, Index camera) {
        const std::uint32_t bit = static_cast<std::uint32_t>(wanted) << place_of(camera);
        for (int word = 0; word < word_count; ++word) words[word] |= word_of(camera) == word ? bit : 0;
    }
    template <class Index>
    VS_HD constexpr void set(Index camera) {
        add_if(true, camera);
    }
    template <class Index>
    VS_HD constexpr void reset(Index camera) {
        *this &= ~only(camera);
    }

    [[nodiscard]] VS_HD constexpr bool any() const {
        std::uint32_t bits = 0;
        for (const std::uint32_t word : words) bits |= word;
        return bits != 0;
    }
    [[nodiscard]] VS_HD constexpr bool none() const { return !any(); }
    [[nodiscard]] VS_HD int count() const {
        int count = 0;
        for (const std::uint32_t word : words) {
#ifdef __CUDA_ARCH__
            count += __popc(word);
#else
            if (word_count == 1 || word != 0) count += __builtin_popcount(word);
#endif
        }
        return count;
    }
    /// The lowest camera, of which there must be one.
    [[nodiscard]] VS_HD int first() const {
        int word = word_count - 1;
        std::uint32_t bits = words[word_count - 1];
        for (int lower = word_count - 2; lower >= 0; --lower) {
            word = words[lower] != 0 ? lower : word;
            bits = words[lower] != 0 ? words[lower] : bits;
        }
#ifdef __CUDA_ARCH__
        return word * word_bits + __ffs(bits) - 1;
#else
        return word * word_bits + __builtin_ctz(bits);
#endif
    }
    VS_HD constexpr void drop_first() {
        bool is_done = false;
        for (std::uint32_t& word : words) {
            const bool has_it = !is_done && word != 0;
            word &= is_done ? word : word - 1;
            is_done = is_done || has_it;
        }
    }

    VS_HD constexpr BasicCameraSet& operator|=(const BasicCameraSet& other) {
        for (int word = 0; word < word_count; ++word) words[word] |= other.words[word];
        return *this;
    }
    VS_HD constexpr BasicCameraSet& operator&=(const BasicCameraSet& other) {
        for (int word = 0; word < word_count; ++word) words[word] &= other.words[word];
        return *this;
    }
    VS_HD constexpr BasicCameraSet operator|(BasicCameraSet other) const {
        return other |= *this;
    }
    VS_HD constexpr BasicCameraSet operator&(BasicCameraSet other) const {
        return other &= *this;
    }
    VS_HD constexpr BasicCameraSet operator~() const {
        BasicCameraSet others;
        for (int word = 0; word < word_count; ++word) others.words[word] = ~words[word];
        return others;
    }
    bool operator==(const BasicCameraSet&) const = default;

    /// Goes through the cameras from the lowest up.
    struct Walk;
    struct End {};
    [[nodiscard]] VS_HD Walk begin() const {
        return {*this};
    }
    [[nodiscard]] VS_HD End end() const {
        return {};
    }

private:
    template <class Index>
    VS_HD static constexpr int word_of(Index camera) {
        return word_count == 1 ? 0 : static_cast<int>(static_cast<unsigned>(camera) / word_bits);
    }
    template <class Index>
    VS_HD static constexpr unsigned place_of(Index camera) {
        return word_count == 1 ? static_cast<unsigned>(camera) : static_cast<unsigned>(camera) % word_bits;
    }
};

template <int capacity>
struct BasicCameraSet<capacity>::Walk {
    BasicCameraSet left;

    VS_HD std::size_t operator*() const { return static_cast<std::size_t>(left.first()); }
    VS_HD void operator++() { left.drop_first(); }
    VS_HD bool operator!=(End /*end*/) const { return left.any(); }
};

using CameraSet = BasicCameraSet<max_cameras>;
/// For the inner loops of a small rig.
using FewCameraSet = BasicCameraSet<few_cameras>;

}  // namespace vs
