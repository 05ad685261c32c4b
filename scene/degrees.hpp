// Latitudes and longitudes as maps, phones and GPS receivers show them.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/geometry/geodesy.hpp"

namespace vs {

enum class Coordinate : std::uint8_t { latitude, longitude };

/// `a latitude, such as ...`, for messages.
const char* example_of(Coordinate which);

/// Takes `-33.86`, `33,86 S`, `33°51'36"S`, `S 33 51.6` and the like. Throws an Error that quotes any other text.
double read_degrees(std::string_view text, Coordinate which);

/// `place` with that coordinate from `text`, or with both if it holds a latitude and then a longitude.
Geodetic with_coordinates(Geodetic place, std::string_view text, Coordinate which);

}  // namespace vs
