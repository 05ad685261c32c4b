#include "io/video/tags.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "io/video/timing.hpp"
#include "io/video/track_keys.hpp"

namespace vs {
namespace {

/// Of a phone under an open sky. None is better than the least, whatever it claims.
constexpr double usual_gps_error_m = 5, least_gps_error_m = 2;
constexpr double metres_a_degree = 111'320;

struct Angle {
    double degrees = 0, step = 0;
};

/// `word` has no sign. Two more digits before its point are minutes, and four more are minutes and seconds.
std::optional<Angle> angle_in(std::string_view word, std::size_t degree_digits) {
    const std::size_t whole = std::min(word.find('.'), word.size());
    const std::optional<double> number = number_in(word);
    if (!number || (whole > degree_digits && whole != degree_digits + 2 && whole != degree_digits + 4))
        return std::nullopt;
    const std::size_t decimals = word.size() - std::min(whole + 1, word.size());
    Angle angle{0, std::pow(10.0, -static_cast<double>(decimals))};
    double rest = *number;
    for (std::size_t digits = whole; digits > degree_digits; digits -= 2) {
        const double sixtieths = std::fmod(rest, 100);
        if (sixtieths >= 60) return std::nullopt;
        angle = {(angle.degrees + sixtieths) / 60, angle.step / 60};
        rest = std::round((rest - sixtieths) / 100);
    }
    angle.degrees += rest;
    return angle;
}

/// Takes a signed number off the front of `text`, and gives its sign and its digits.
std::optional<std::pair<double, std::string_view>> take_number(std::string_view& text) {
    if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
    const std::size_t end = std::min(text.find_first_not_of("0123456789.", 1), text.size());
    const std::pair number(text[0] == '-' ? -1.0 : 1.0, text.substr(1, end - 1));
    text.remove_prefix(end);
    return number;
}

}  // namespace

std::optional<GpsFix> fix_in(std::string_view text) {
    const auto north = take_number(text);
    const auto east = take_number(text);
    const auto up = take_number(text);
    if (!north || !east) return std::nullopt;
    const std::optional<Angle> latitude = angle_in(north->second, 2);
    const std::optional<Angle> longitude = angle_in(east->second, 3);
    if (!latitude || !longitude || latitude->degrees > 90 || longitude->degrees > 180 ||
        latitude->degrees + longitude->degrees == 0)
        return std::nullopt;
    GpsFix fix{north->first * latitude->degrees, east->first * longitude->degrees, std::nullopt,
               std::max(latitude->step, longitude->step) * metres_a_degree / std::sqrt(12.0)};
    // Programs that rewrite a tag put 0 for a height that is missing.
    if (const double height_m = up ? number_in(up->second).value_or(0) : 0; height_m > 0 && height_m < 1e5)
        fix.height_m = up->first * height_m;
    return fix;
}

VideoTags read_tags(const Path& video) {
    const Decoder decoder(video, 1, false);
    const auto text_of = [&](const char* key) {
        const char* tag = tag_of(decoder, key);
        return std::string(tag != nullptr ? tag : "");
    };
    VideoTags tags{.fix = fix_in(text_of("com.apple.quicktime.location.ISO6709")),
                   .utc_start_s = utc_start_of(decoder),
                   .length_s = static_cast<double>(std::max<std::int64_t>(decoder.format().duration, 0)) /
                               AV_TIME_BASE / slowdown_of(decoder)};
    if (!tags.fix) tags.fix = fix_in(text_of("location"));
    if (tags.fix) {
        const double stated_m = number_in(text_of("com.apple.quicktime.location.accuracy.horizontal")).value_or(0);
        tags.fix->error_m =
            std::hypot(tags.fix->error_m, stated_m > 0 ? std::max(stated_m, least_gps_error_m) : usual_gps_error_m);
    }
    constexpr const char* focal_key = "com.apple.quicktime.camera.focal_length.35mm_equivalent";
    const std::string focal = track_key_of(video, focal_key).value_or(text_of(focal_key));
    if (const double length_mm = number_in(replaced(replaced(focal, "mm", ""), " ", "")).value_or(0);
        length_mm >= 8 && length_mm <= 3000)
        tags.focal_35mm = length_mm;
    return tags;
}

}  // namespace vs
