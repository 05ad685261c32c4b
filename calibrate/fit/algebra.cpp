#include "calibrate/fit/algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/SVD>
#include <glm/matrix.hpp>

namespace vs {

Matrix product(const Matrix& left, const Matrix& right) {
    return left * right;
}

Cholesky::Cholesky(Matrix matrix) {
    // Rounding can make a direction about which nothing is known slightly negative.
    for (double ridge = 1e-13; ridge < 1; ridge *= 100) {
        matrix.diagonal() += ridge * matrix.diagonal().cwiseAbs() + Vector::Constant(matrix.rows(), 1e-200);
        const Eigen::LLT<Matrix> factors(matrix);
        lower_ = factors.matrixLLT();
        if (factors.info() == Eigen::Success) return;
    }
}

Matrix Cholesky::solve(Matrix right) const {
    lower_.triangularView<Eigen::Lower>().solveInPlace(right);
    lower_.transpose().triangularView<Eigen::Upper>().solveInPlace(right);
    return right;
}

Matrix Cholesky::inverse_root() const {
    Matrix root = Matrix::Identity(lower_.rows(), lower_.cols());
    lower_.transpose().triangularView<Eigen::Upper>().solveInPlace(root);
    return root;
}

double Cholesky::log_determinant() const {
    return 2 * lower_.diagonal().array().log().sum();
}

Cholesky with_prior(const Matrix& information, const Vector& sigmas) {
    Matrix scaled = sigmas.asDiagonal() * information * sigmas.asDiagonal();
    scaled.diagonal().array() += 1;
    return Cholesky(std::move(scaled));
}

Vector least_direction(const Matrix& matrix) {
    const Eigen::Index size = matrix.rows();
    Matrix power = Cholesky(matrix + 1e-10 * matrix.trace() * Matrix::Identity(size, size)).inverse_root();
    // The inverse, squared again and again, is soon that direction times itself.
    for (int round = 0; round < 4; ++round) {
        power = Matrix(power.lazyProduct(power.transpose()));
        power /= power.trace();
    }
    Eigen::Index best = 0;
    power.diagonal().maxCoeff(&best);
    return power.col(best).normalized();
}

Singular::Singular(const glm::dmat3& matrix) {
    const Eigen::JacobiSVD<Eigen::Matrix3d> found(Eigen::Matrix3d::Map(&matrix[0][0]),
                                                  Eigen::ComputeFullU | Eigen::ComputeFullV);
    if (found.info() != Eigen::Success) return;
    Eigen::Matrix3d::Map(&left[0][0]) = found.matrixU();
    Eigen::Matrix3d::Map(&right[0][0]) = found.matrixV();
    Eigen::Vector3d::Map(&values.x) = found.singularValues();
    for (glm::dmat3* side : {&left, &right}) {
        if (glm::determinant(*side) > 0) continue;
        (*side)[2] *= -1;
        values.z *= -1;
    }
}

}  // namespace vs
