#include "io/calibration/tree.hpp"

#include <algorithm>
#include <cctype>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace vs::calibration {
namespace {

void gather(const Node& node, std::vector<std::string_view>& words) {
    if (const Node* data = node.find("data")) return gather(*data, words);
    for (const std::string_view word : split(node.text)) words.push_back(word);
    for (const Node& child : node.children) gather(child, words);
}

}  // namespace

std::string plain_key(std::string_view key) {
    std::string plain;
    for (const unsigned char letter : key) {
        if (std::isalnum(letter) != 0) plain += static_cast<char>(std::tolower(letter));
    }
    return plain;
}

const Node* Node::find(std::string_view name) const {
    const std::string wanted = plain_key(name);
    const auto found = std::ranges::find_if(children, [&](const Node& node) { return plain_key(node.key) == wanted; });
    return found == children.end() ? nullptr : &*found;
}

const Node* Node::find_any(std::span<const std::string_view> names) const {
    for (const std::string_view name : names) {
        if (const Node* found = find(name)) return found;
    }
    return nullptr;
}

const Node& Node::at(std::string_view name) const {
    const Node* found = find(name);
    if (found == nullptr) throw Error("{} is missing", name);
    return *found;
}

std::size_t Node::count() const {
    std::vector<std::string_view> words;
    gather(*this, words);
    return words.size();
}

std::vector<double> Node::numbers() const {
    std::vector<std::string_view> words;
    gather(*this, words);
    std::vector<double> values;
    for (const std::string_view word : words) {
        const std::optional<double> value = number_in(word);
        if (!value) throw Error("{:.60} holds \"{:.40}\", which is not a finite number", key, word);
        values.push_back(*value);
    }
    return values;
}

std::vector<double> Node::numbers(std::size_t count) const {
    std::vector<double> values = numbers();
    if (values.size() != count)
        throw Error("{:.60} must have {} {}, not {}", key, count, count == 1 ? "number" : "numbers", values.size());
    return values;
}

bool Node::is_true() const {
    const std::string word = plain_key(text);
    return word == "true" || word == "yes" || number_in(text).value_or(0) != 0;
}

void TreeLimits::admit(int depth) {
    constexpr int deepest = 32;
    constexpr std::size_t most = 2'000'000;
    if (depth > deepest) throw Error("it is nested more than {} deep", deepest);
    if (++nodes_ > most) throw Error("it has more than {} values", most);
}

}  // namespace vs::calibration
