#include "core/base/text.hpp"

#include <string>

#include <gtest/gtest.h>

#include "core/base/error.hpp"

namespace vs::test {
namespace {

using namespace std::string_literals;

TEST(Text, ReadsUtf16InEitherByteOrder) {
    // The bat, U+1F987, takes a pair of surrogates.
    EXPECT_EQ(to_utf8("\xFF\xFE\xFC\0\xAC\x20\x3E\xD8\x87\xDD"s), "\u00FC\u20AC\U0001F987");
    EXPECT_EQ(to_utf8("\xFE\xFF\0\xFC\x20\xAC\xD8\x3E\xDD\x87"s), "\u00FC\u20AC\U0001F987");
    EXPECT_EQ(to_utf8("\xFF\xFE"), "");
}

TEST(Text, DropsByteOrderMarksAndMendsLoneCarriageReturns) {
    EXPECT_EQ(to_utf8("\uFEFF\uFEFFx\ry\r"), "x\ny\n");
    EXPECT_EQ(to_utf8("x\r\ny\r"), "x\r\ny\r");
}

TEST(Text, TakesWhatIsNotUtf8ForWindows1252OnlyIfAsked) {
    EXPECT_EQ(to_utf8("S\374d \x80\x9F\x1A", NotUtf8::windows_1252), "S\u00FCd \u20AC\u0178\x1A");
    EXPECT_EQ(to_utf8("S\u00FCd \u00C1", NotUtf8::windows_1252), "S\u00FCd \u00C1");
    EXPECT_EQ(to_utf8("", NotUtf8::windows_1252), "");
    EXPECT_EQ(to_utf8("S\374d"), "S\374d");
}

TEST(Text, RefusesWhatIsInNoneOfItsEncodings) {
    EXPECT_THROW(to_utf8("\xFF\xFEx\0y"s), Error);                            // half a unit
    EXPECT_THROW(to_utf8("\xFF\xFE\x3E\xD8x\0"s), Error);                     // half a pair
    EXPECT_THROW(to_utf8("\x93\x8C\x81\x40", NotUtf8::windows_1252), Error);  // Shift JIS
}

}  // namespace
}  // namespace vs::test
