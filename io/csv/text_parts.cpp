#include "io/csv/text_parts.hpp"

#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace vs {

TextParts::TextParts(Path file, std::size_t max_bytes, Count count) : file_(std::move(file)), max_bytes_(max_bytes) {
    std::error_code ignored;
    if (count == Count::one || !is_regular_file(file_, ignored)) return;
    stream_.open(file_, std::ios::binary);
    constexpr int first_of_a_utf16_mark = 0xFE;
    if (stream_.peek() >= first_of_a_utf16_mark) stream_.close();
}

std::string TextParts::next_bytes() {
    at_end_ = true;
    if (!stream_.is_open()) return read_file(file_, max_bytes_);
    std::string bytes = std::exchange(begun_line_, {});
    const std::size_t begun = bytes.size();
    bytes.resize(begun + part_bytes);
    bytes.resize(begun + static_cast<std::size_t>(stream_.read(&bytes[begun], part_bytes).gcount()));
    if (stream_.bad()) throw Error("cannot read {}: {}", file_.string(), describe_errno(errno));
    at_end_ = stream_.eof();
    if (at_end_) return bytes;
    const std::size_t end = bytes.rfind(bytes.find('\n') != std::string::npos ? '\n' : '\r');
    if (end == std::string::npos) throw Error("{}: a line is longer than {} bytes", file_.string(), part_bytes);
    begun_line_ = bytes.substr(end + 1);
    bytes.resize(end + 1);
    return bytes;
}

std::string TextParts::next() {
    std::string text = next_bytes();
    text = with_context(file_.string(), [&] { return to_utf8(std::move(text), NotUtf8::windows_1252); });
    if (text.find('\0') != std::string::npos)
        throw Error("{}: not a text file; save it as CSV in UTF-8", file_.string());
    return text;
}

}  // namespace vs
