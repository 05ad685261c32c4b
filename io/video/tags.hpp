// What phones and action cameras write into a video about where, when and with what lens it was filmed.
#pragma once

#include <optional>

#include "core/base/files.hpp"

namespace vs {

struct GpsFix {
    double latitude = 0, longitude = 0;
    std::optional<double> height_m;  ///< Above the sea.
    double error_m = 0;              ///< One sigma on each level axis, with the rounding of its digits.
};

struct VideoTags {
    std::optional<GpsFix> fix;
    std::optional<double> focal_35mm;  ///< In millimetres, of the lens that would show as much on 35 mm film.
    std::optional<double> utc_start_s;
    double length_s = 0;  ///< As the file states it, in real seconds.
};

/// From ISO 6709, such as "+48.8583+002.2945+035.000/". Nothing if it is none, or is the zeros of a receiver without
/// a fix. Its error is that of its digits alone.
std::optional<GpsFix> fix_in(std::string_view text);

/// A tag that makes no sense is left out. Throws an Error that names the file if it is no video.
VideoTags read_tags(const Path& video);

}  // namespace vs
