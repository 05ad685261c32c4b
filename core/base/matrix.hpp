#pragma once

#include <glm/mat3x3.hpp>

namespace vs {

inline double trace(const glm::dmat3& matrix) {
    return matrix[0][0] + matrix[1][1] + matrix[2][2];
}

}  // namespace vs
