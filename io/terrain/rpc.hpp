// A satellite camera as rational polynomial coefficients (RPC00B).
#pragma once

#include <array>
#include <map>
#include <string>

#include <glm/vec2.hpp>

#include "core/geometry/geodesy.hpp"

namespace vs {

using Metadata = std::map<std::string, std::string>;

class Rpc {
public:
    /// From GDAL's RPC metadata. Throws an Error that names what is missing or wrong.
    explicit Rpc(const Metadata& metadata);

    /// Sample and line, with the top-left pixel's centre at (0, 0). NaN far outside the region that it was fitted to,
    /// where the polynomials may turn back into the image.
    [[nodiscard]] glm::dvec2 project(const Geodetic& place) const;

private:
    using Polynomial = std::array<double, 20>;
    struct Range {
        double offset, scale;
    };

    Range sample_{}, line_{}, latitude_{}, longitude_{}, height_{};
    Polynomial sample_above_{}, sample_below_{}, line_above_{}, line_below_{};
};

}  // namespace vs
