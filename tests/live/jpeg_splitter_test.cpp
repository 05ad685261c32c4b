#include "io/live/connection/jpeg_splitter.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "tests/support/property.hpp"

namespace vs::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

std::uint8_t any_of(const Bytes& choices) {
    return choices[static_cast<std::size_t>(any_int(0, static_cast<int>(choices.size()) - 1))];
}

/// Segments that hold what looks like markers, then coded data with escapes and restarts. It lacks its end.
Bytes any_picture() {
    Bytes bytes{0xFF, 0xD8};
    for (const std::uint8_t marker : Bytes{0xE1, 0xDB, 0xC0, 0xDA}) {
        const int length = any_int(0, 9) == 0 ? 260 : any_int(2, 12);
        bytes.insert(bytes.end(), static_cast<std::size_t>(any_int(1, 2)), 0xFF);
        bytes.insert(bytes.end(), {marker, static_cast<std::uint8_t>(length / 256), static_cast<std::uint8_t>(length)});
        for (int index = 2; index < length; ++index) bytes.push_back(any_of({0xFF, 0xD8, 0xD9, 0}));
    }
    for (int count = any_int(0, 20); count > 0; --count) {
        bytes.push_back(any_of({0xFF, 0xD8, 0xD9, '-'}));
        if (bytes.back() == 0xFF) bytes.push_back(any_of({0, 0xD0, 0xD7}));
    }
    return bytes;
}

TEST(JpegSplitter, GivesEachPictureWithItsLastByteHoweverTheStreamIsCut) {
    for_all([] {
        Bytes stream;
        std::vector<Bytes> pictures;
        std::vector<std::size_t> ends;
        for (int count = any_int(1, 3); count > 0; --count) {
            for (int junk = any_int(0, 8); junk > 0; --junk) stream.push_back(any_of({'-', '\n', 0xFF, 0xD9, 0xE0}));
            for (bool is_whole = false; !is_whole;) {
                is_whole = any_int(0, 3) > 0;
                Bytes& picture = pictures.emplace_back(any_picture());
                if (is_whole) picture.insert(picture.end(), {0xFF, 0xD9});
                stream.insert(stream.end(), picture.begin(), picture.end());
                ends.push_back(stream.size() + (is_whole ? 0 : 2));
            }
        }
        JpegSplitter splitter;
        std::vector<Bytes> found;
        for (std::size_t at = 0; at < stream.size();) {
            const std::size_t count = std::min(static_cast<std::size_t>(any_int(1, 9)), stream.size() - at);
            splitter.add(std::span(stream).subspan(at, count));
            at += count;
            for (auto one = splitter.next(); !one.empty(); one = splitter.next())
                found.emplace_back(one.begin(), one.end());
            RC_ASSERT(std::ssize(found) == std::ranges::upper_bound(ends, at) - ends.begin());
        }
        RC_ASSERT(found == pictures);
    });
}

TEST(JpegSplitter, KeepsNothingOfWhatIsNoPictureAndRefusesAnEndlessOne) {
    const Bytes mebibyte(std::size_t{1} << 20U, '-');
    JpegSplitter splitter;
    const auto flood = [&] {
        for (std::size_t sent = 0; sent < JpegSplitter::most_bytes + 2 * mebibyte.size(); sent += mebibyte.size()) {
            splitter.add(mebibyte);
            EXPECT_TRUE(splitter.next().empty());
        }
    };
    flood();
    splitter.add(Bytes{0xFF, 0xD8});
    EXPECT_THROW(flood(), Error);
}

}  // namespace
}  // namespace vs::test
