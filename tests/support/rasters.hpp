// Small rasters as text, which GDAL reads as it does any other.
#pragma once

#include <map>

#include <fmt/core.h>

#include "tests/support/scratch.hpp"

namespace vs::test {

/// An ESRI grid of `side` x `side` cells around (x, y), whose no-data is -9999. `height` takes the column and the row.
inline std::string grid_text(int side, double x, double y, double cell, const std::function<double(int, int)>& height) {
    std::string text =
        fmt::format("ncols {0}\nnrows {0}\nxllcorner {1}\nyllcorner {2}\ncellsize {3}\nNODATA_value -9999\n", side,
                    x - side * cell / 2, y - side * cell / 2, cell);
    for (int at = 0; at < side * side; ++at)
        text += fmt::format("{:.3f}{}", height(at % side, at / side), (at + 1) % side == 0 ? '\n' : ' ');
    return text;
}

/// As a grid's .prj file: its coordinates are longitude and latitude.
inline constexpr const char* wgs84_text =
    R"(GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137,)"
    R"(298.257223563]],PRIMEM["Greenwich",0],UNIT["Degree",0.017453292519943295]])";

/// Sample = 32 + 32 (L + H / 4) and line = 32 - 32 P, where L and P are thousandths of a degree from 10 E and 45 N, and
/// H is hundreds of metres above 100.
inline std::map<std::string, std::string> leaning_rpc() {
    const auto terms = [](const char* first_four) {
        return first_four + std::string(" 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0");
    };
    return {{"SAMP_OFF", "32"},
            {"SAMP_SCALE", "32"},
            {"LINE_OFF", "32"},
            {"LINE_SCALE", "32"},
            {"LONG_OFF", "10"},
            {"LONG_SCALE", "0.001"},
            {"LAT_OFF", "45"},
            {"LAT_SCALE", "0.001"},
            {"HEIGHT_OFF", "100"},
            {"HEIGHT_SCALE", "100"},
            {"SAMP_NUM_COEFF", terms("0 1 0 0.25")},
            {"SAMP_DEN_COEFF", terms("1 0 0 0")},
            {"LINE_NUM_COEFF", terms("0 0 -1 0")},
            {"LINE_DEN_COEFF", terms("1 0 0 0")}};
}

}  // namespace vs::test
