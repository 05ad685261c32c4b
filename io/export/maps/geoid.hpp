#pragma once

#include <memory>

#include "core/geometry/geodesy.hpp"

namespace vs {

/// Mean sea level by EGM96, from PROJ's grid. For one thread at a time.
class Geoid {
public:
    /// Throws an Error if the grid is not installed.
    Geoid();
    ~Geoid();

    [[nodiscard]] double height_above_sea(const Geodetic& place) const;

private:
    struct Grid;
    std::unique_ptr<Grid> grid_;
};

}  // namespace vs
