#include "core/base/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/error.hpp"

namespace vs {
namespace {

std::optional<std::string> convert_from(const char* encoding, std::string text) {
    std::string converted(3 * text.size(), '\0');
    char* in = text.data();
    char* out = converted.data();
    std::size_t in_left = text.size();
    std::size_t out_left = converted.size();
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) != -1) {
        iconv(converter, &in, &in_left, &out, &out_left);
        iconv_close(converter);
    }
    if (in_left != 0) return std::nullopt;
    converted.resize(converted.size() - out_left);
    return converted;
}

std::string readable(std::optional<std::string> text) {
    if (!text) throw Error("cannot read its encoding; save it as UTF-8");
    return *std::move(text);
}

}  // namespace

std::string to_utf8(std::string text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        text = readable(convert_from("UTF-16", std::move(text)));
    while (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
    return text;
}

std::string utf8_or_western(const std::string& text) {
    return convert_from("UTF-8", text) ? text : readable(convert_from("WINDOWS-1252", text));
}

std::string without_comments(std::string text) {
    for (std::size_t at = 0; (at = text.find('#', at)) != std::string::npos;) text.erase(at, text.find('\n', at) - at);
    return text;
}

std::string lower_case(std::string text) {
    for (char& letter : text) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return text;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos; text.remove_prefix(at + from.size()))
        result.append(text.substr(0, at)).append(to);
    return result.append(text);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    for (std::size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
        const std::size_t end = text.find_first_of(separators, at);
        parts.push_back(text.substr(at, end - at));
        at = text.find_first_not_of(separators, end);
    }
    return parts;
}

std::optional<double> number_in(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    double value = 0;
    const auto [end, fault] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (fault != std::errc() || end != word.data() + word.size() || !std::isfinite(value)) return std::nullopt;
    return value;
}

}  // namespace vs
