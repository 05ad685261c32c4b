// The only file that sees the parsers' headers, which are slow to compile.
#include <algorithm>

#include <yaml-cpp/yaml.h>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "core/base/error.hpp"
#include "io/calibration/tree.hpp"
#include "scene/file/document.hpp"

namespace vs::calibration {
namespace {

Node tree_of(const YAML::Node& from, std::string key, TreeLimits& limits, int depth) {
    limits.admit(depth);
    Node node{std::move(key), from.IsScalar() ? from.Scalar() : ""};
    for (const auto& entry : from) {
        node.children.push_back(from.IsMap() ? tree_of(entry.second, entry.first.Scalar(), limits, depth + 1)
                                             : tree_of(entry, "", limits, depth + 1));
    }
    return node;
}

Node tree_of(const pugi::xml_node& from, TreeLimits& limits, int depth) {
    limits.admit(depth);
    Node node{from.name()};
    for (const pugi::xml_node& child : from.children()) {
        if (child.type() == pugi::node_element) {
            node.children.push_back(tree_of(child, limits, depth + 1));
        } else {
            if (!node.text.empty()) node.text += ' ';
            node.text += child.value();
        }
    }
    // OpenCV quotes text that has spaces.
    if (node.text.size() >= 2 && node.text.starts_with('"') && node.text.ends_with('"'))
        node.text = node.text.substr(1, node.text.size() - 2);
    return node;
}

Node tree_of(const nlohmann::json& from, std::string key, TreeLimits& limits, int depth) {
    limits.admit(depth);
    Node node{std::move(key)};
    if (from.is_structured()) {
        for (const auto& entry : from.items())
            node.children.push_back(tree_of(entry.value(), from.is_object() ? entry.key() : "", limits, depth + 1));
    } else if (!from.is_null()) {
        node.text = from.is_string() ? from.get<std::string>() : from.dump();
    }
    return node;
}

Node tree_of(const toml::node& from, std::string key, TreeLimits& limits, int depth) {
    limits.admit(depth);
    Node node{std::move(key)};
    if (const toml::table* table = from.as_table()) {
        std::vector<std::pair<std::string, const toml::node*>> entries;
        for (const auto& [name, value] : *table) entries.emplace_back(name.str(), &value);
        std::ranges::stable_sort(entries, {}, [](const auto& entry) { return entry.second->source().begin.line; });
        for (const auto& [name, value] : entries) node.children.push_back(tree_of(*value, name, limits, depth + 1));
    } else if (const toml::array* list = from.as_array()) {
        for (const toml::node& value : *list) node.children.push_back(tree_of(value, "", limits, depth + 1));
    } else if (from.is_number()) {
        node.text = fmt::format("{}", from.value_or(0.0));
    } else {
        node.text = from.is_boolean() ? (from.value_or(false) ? "true" : "false") : from.value_or(std::string());
    }
    return node;
}

}  // namespace

Node parse_yaml(std::string text) {
    // OpenCV's first line is no valid directive, and need not be followed by a document marker.
    if (const std::size_t at = text.find("%YAML"); at != std::string::npos) text[at] = '#';
    try {
        TreeLimits limits;
        return tree_of(YAML::Load(text), "", limits, 0);
    } catch (const YAML::Exception& error) {
        throw Error("line {}: bad YAML: {}", error.mark.line + 1, error.msg);
    }
}

Node parse_xml(const std::string& text) {
    pugi::xml_document document;
    const pugi::xml_parse_result result = document.load_buffer(
        text.data(), text.size(), pugi::parse_default | pugi::parse_trim_pcdata, pugi::encoding_utf8);
    if (!result) {
        const auto end = text.begin() + std::min(result.offset, std::ssize(text));
        throw Error("line {}: bad XML: {}", 1 + std::count(text.begin(), end, '\n'), result.description());
    }
    TreeLimits limits;
    return tree_of(document.document_element(), limits, 0);
}

Node parse_json(const std::string& text) {
    try {
        TreeLimits limits;
        // OpenCV writes comments.
        return tree_of(nlohmann::json::parse(text, nullptr, true, true), "", limits, 0);
    } catch (const nlohmann::json::exception& error) {
        const std::string_view cause = error.what();
        throw Error("bad JSON: {:.200}", cause.substr(cause.find("] ") + 2));
    }
}

Node parse_toml(const std::string& text) {
    TreeLimits limits;
    try {
        return tree_of(parse_document(clean_text(text, ""), ""), "", limits, 0);
    } catch (const Error& error) {
        const std::string_view cause = error.what();
        if (!cause.starts_with(':')) throw;
        throw Error("line {}", cause.substr(1));
    }
}

}  // namespace vs::calibration
