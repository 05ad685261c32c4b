#include "io/video/track_keys.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <vector>

namespace vs {
namespace {

constexpr std::size_t most_boxes = 256;
constexpr std::uint64_t longest_text = 256;

/// `begin` and `end` are those of its contents.
struct Box {
    std::string kind;
    std::uint64_t begin = 0, end = 0;
};

std::uint64_t big_endian(std::string_view bytes) {
    std::uint64_t value = 0;
    for (const char byte : bytes) value = value << 8U | static_cast<unsigned char>(byte);
    return value;
}

class BoxFile {
public:
    explicit BoxFile(const Path& path) : file_(path, std::ios::binary) {}

    /// Zeros stand for what is not there.
    std::string bytes(std::uint64_t begin, std::uint64_t count) {
        std::string found(std::min(count, longest_text), '\0');
        file_.clear();
        file_.seekg(static_cast<std::streamoff>(begin)).read(found.data(), std::ssize(found));
        return found;
    }

    /// Up to the first that does not fit into `outer`. With a `kind`, only those of it.
    std::vector<Box> inside(const Box& outer, std::string_view kind = {}, std::uint64_t skipped = 0) {
        std::vector<Box> boxes;
        std::uint64_t at = outer.begin + skipped;
        for (std::size_t count = 0; count < most_boxes && at + 8 <= outer.end; ++count) {
            const std::string head = bytes(at, 16);
            const bool is_long = big_endian(head.substr(0, 4)) == 1;
            const std::uint64_t size = big_endian(is_long ? head.substr(8) : head.substr(0, 4));
            const std::uint64_t head_size = is_long ? 16 : 8;
            if (size < head_size || size > outer.end - at) break;
            if (kind.empty() || head.substr(4, 4) == kind)
                boxes.push_back({head.substr(4, 4), at + head_size, at + size});
            at += size;
        }
        return boxes;
    }

private:
    std::ifstream file_;
};

std::optional<std::string> value_of(BoxFile& file, const Box& item) {
    constexpr std::uint64_t text = 1;
    constexpr std::uint64_t signed_number = 21;
    constexpr std::uint64_t unsigned_number = 22;
    for (const Box& data : file.inside(item, "data")) {
        // Its type and its language come first.
        if (data.end - data.begin <= 8) continue;
        const std::uint64_t type = big_endian(file.bytes(data.begin, 4));
        std::string value = file.bytes(data.begin + 8, data.end - data.begin - 8);
        if (type == text) return value;
        if (type == signed_number || type == unsigned_number) return std::to_string(big_endian(value));
    }
    return std::nullopt;
}

/// `keys` lists the names, and an item of `ilst` has the place of its name, from 1, for its kind.
std::optional<std::string> value_in(BoxFile& file, const Box& meta, std::string_view key) {
    const std::vector<Box> keys = file.inside(meta, "keys");
    const std::vector<Box> lists = file.inside(meta, "ilst");
    if (keys.empty() || lists.empty()) return std::nullopt;
    const std::vector<Box> names = file.inside(keys[0], {}, 8);
    for (const Box& item : file.inside(lists[0])) {
        const std::uint64_t place = big_endian(item.kind) - 1;
        if (place < names.size() && file.bytes(names[place].begin, names[place].end - names[place].begin) == key)
            return value_of(file, item);
    }
    return std::nullopt;
}

}  // namespace

std::optional<std::string> track_key_of(const Path& video, std::string_view key) {
    std::error_code error;
    const std::uint64_t size = file_size(video, error);
    if (error) return std::nullopt;
    BoxFile file(video);
    const std::vector<Box> movies = file.inside({"", 0, size}, "moov");
    if (movies.empty()) return std::nullopt;
    for (const Box& track : file.inside(movies[0], "trak")) {
        const std::vector<Box> metas = file.inside(track, "meta");
        if (auto value = metas.empty() ? std::nullopt : value_in(file, metas[0], key)) return value;
    }
    return std::nullopt;
}

}  // namespace vs
