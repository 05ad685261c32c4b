#include "scene/degrees.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <optional>
#include <set>

#include <GeographicLib/DMS.hpp>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace vs {
namespace {

using GeographicLib::DMS;

constexpr std::size_t most_bytes = 100;

bool is_digit(char letter) {
    return std::isdigit(static_cast<unsigned char>(letter)) != 0;
}

bool has_sign(std::string_view text) {
    constexpr std::array signs{"+", "-", "\u2010", "\u2011", "\u2013", "\u2014", "\u2212"};
    return std::ranges::any_of(signs, [&](const char* sign) { return text.find(sign) != std::string_view::npos; });
}

/// As GeographicLib takes it: without blanks, and with a colon where only they parted two numbers.
std::string compact(std::string_view text) {
    const std::string spaced = replaced(replaced(replaced(text, "\u00A0", " "), "\u202F", " "), "deg", "d");
    std::string joined;
    for (const std::string_view word : split(spaced)) {
        if (!joined.empty() && is_digit(joined.back()) && is_digit(word[0])) joined += ':';
        joined += word;
    }
    return replaced(joined, ",", ".");
}

std::optional<double> degrees_in(std::string_view text, Coordinate which) {
    if (text.size() > most_bytes || text.find(", ") != std::string_view::npos) return std::nullopt;
    const std::string plain = compact(text);
    // GeographicLib would work out 47-22-36 as a difference, and take -33 S for north.
    if (has_sign({std::ranges::find_if(plain, is_digit), plain.end()})) return std::nullopt;
    // It also writes past its arrays at a colon that follows the seconds.
    if (const auto colons = std::ranges::count(plain, ':'); colons > 0) {
        const std::size_t other = plain.find_first_not_of("0123456789.:NSEWnsew", plain.find_first_of("0123456789."));
        if (colons > 2 || other != std::string::npos) return std::nullopt;
    }
    try {
        DMS::flag side = DMS::NONE;
        const double degrees = DMS::Decode(plain, side);
        const bool is_latitude = which == Coordinate::latitude;
        if (side != DMS::NONE && (has_sign(plain) || (side == DMS::LATITUDE) != is_latitude)) return std::nullopt;
        if (is_latitude ? std::abs(degrees) <= 90 : degrees >= -180 && degrees <= 360) return degrees;
        return std::nullopt;
    } catch (const GeographicLib::GeographicErr&) {
        return std::nullopt;
    }
}

}  // namespace

const char* example_of(Coordinate which) {
    return which == Coordinate::latitude ? "a latitude, such as -33.86 or 33\u00B051'36\"S"
                                         : "a longitude, such as -70.67 or 70\u00B040'12\"W";
}

double read_degrees(std::string_view text, Coordinate which) {
    if (const std::optional<double> degrees = degrees_in(text, which)) return *degrees;
    throw Error("\"{:.40}\" is not {}", text, example_of(which));
}

Geodetic with_coordinates(Geodetic place, std::string_view text, Coordinate which) {
    std::set<std::pair<double, double>> pairs;
    // One number with a decimal comma is no pair, also when it is in the wrong field.
    const bool may_be_two = text.size() <= most_bytes && !degrees_in(text, Coordinate::latitude) &&
                            !degrees_in(text, Coordinate::longitude);
    for (std::size_t at = 0; may_be_two && at < text.size(); ++at) {
        if (std::string_view(" \t,;").find(text[at]) == std::string_view::npos) continue;
        const std::optional<double> north = degrees_in(text.substr(0, at), Coordinate::latitude);
        const std::optional<double> east = degrees_in(text.substr(at + 1), Coordinate::longitude);
        if (north && east) pairs.emplace(*north, *east);
    }
    if (pairs.size() == 1) return {pairs.begin()->first, pairs.begin()->second, place.height};
    (which == Coordinate::latitude ? place.latitude : place.longitude) = read_degrees(text, which);
    return place;
}

}  // namespace vs
