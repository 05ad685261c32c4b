#include "io/terrain/rpc.hpp"

#include <cmath>
#include <numeric>
#include <sstream>

#include "core/base/error.hpp"

namespace vs {
namespace {

/// A unit may follow them.
template <std::size_t count>
std::array<double, count> numbers_of(const Metadata& metadata, const std::string& key) {
    const auto found = metadata.find(key);
    if (found == metadata.end()) throw Error("its RPC has no {}", key);
    std::istringstream text(found->second);
    std::array<double, count> values{};
    for (double& value : values) {
        if (!(text >> value)) throw Error("its RPC's {} is not {} number{}", key, count, count == 1 ? "" : "s");
    }
    return values;
}

}  // namespace

Rpc::Rpc(const Metadata& metadata) {
    const auto range = [&](const std::string& name) {
        const Range found{numbers_of<1>(metadata, name + "_OFF")[0], numbers_of<1>(metadata, name + "_SCALE")[0]};
        if (found.scale == 0) throw Error("its RPC's {}_SCALE is 0", name);
        return found;
    };
    sample_ = range("SAMP");
    line_ = range("LINE");
    latitude_ = range("LAT");
    longitude_ = range("LONG");
    height_ = range("HEIGHT");
    sample_above_ = numbers_of<20>(metadata, "SAMP_NUM_COEFF");
    sample_below_ = numbers_of<20>(metadata, "SAMP_DEN_COEFF");
    line_above_ = numbers_of<20>(metadata, "LINE_NUM_COEFF");
    line_below_ = numbers_of<20>(metadata, "LINE_DEN_COEFF");
}

glm::dvec2 Rpc::project(const Geodetic& place) const {
    constexpr double widest = 8;
    double east = place.longitude - longitude_.offset;
    if (std::abs(east) > 180) east = std::remainder(east, 360);
    const double l = east / longitude_.scale;
    const double p = (place.latitude - latitude_.offset) / latitude_.scale;
    const double h = (place.height - height_.offset) / height_.scale;
    if (!(std::abs(l) < widest && std::abs(p) < widest)) return glm::dvec2(std::nan(""));
    const Polynomial terms{1,         l,         p,         h,         l * p,     l * h,     p * h,
                           l * l,     p * p,     h * h,     p * l * h, l * l * l, l * p * p, l * h * h,
                           l * l * p, p * p * p, p * h * h, l * l * h, p * p * h, h * h * h};
    const auto sum = [&](const Polynomial& weights) {
        return std::inner_product(terms.begin(), terms.end(), weights.begin(), 0.0);
    };
    return {sum(sample_above_) / sum(sample_below_) * sample_.scale + sample_.offset,
            sum(line_above_) / sum(line_below_) * line_.scale + line_.offset};
}

}  // namespace vs
