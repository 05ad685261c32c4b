// Dense linear algebra. Eigen's decompositions are slow to compile, so they are made here once.
#pragma once

#include <Eigen/Core>
#include <glm/mat3x3.hpp>

namespace vs {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

Matrix product(const Matrix& left, const Matrix& right);

/// Of a matrix that is symmetric and positive definite, or all but.
class Cholesky {
public:
    explicit Cholesky(Matrix matrix);

    [[nodiscard]] Matrix solve(Matrix right) const;
    /// Its columns, times themselves, add up to the inverse.
    [[nodiscard]] Matrix inverse_root() const;
    [[nodiscard]] double log_determinant() const;

private:
    Matrix lower_;
};

/// Of what is known with this information and a prior with these sigmas, in units of the sigmas, which may be 0.
Cholesky with_prior(const Matrix& information, const Vector& sigmas);

/// The unit vector that a symmetric matrix, which is not negative, shrinks most.
Vector least_direction(const Matrix& matrix);

/// `matrix` is left * diagonal(values) * transpose(right). Both are rotations, so the last value may be negative.
struct Singular {
    glm::dmat3 left{1}, right{1};
    glm::dvec3 values{0};

    explicit Singular(const glm::dmat3& matrix);
};

inline glm::dvec3 triple_at(const Vector& vector, Eigen::Index first) {
    return {vector[first], vector[first + 1], vector[first + 2]};
}

inline Eigen::Vector3d column_of(glm::dvec3 vector) {
    return {vector.x, vector.y, vector.z};
}

}  // namespace vs
