#include "track/kalman.hpp"

#include <glm/matrix.hpp>

#include "tests/support/property.hpp"

namespace vs::test {
namespace {

/// A matrix of up to 6 x 6, padded with zeros. A vector is its first column.
struct Matrix {
    double at[6][6] = {};

    Matrix& put(int row, int column, const glm::dmat3& block) {
        for (int index = 0; index < 9; ++index) at[row + index / 3][column + index % 3] = block[index % 3][index / 3];
        return *this;
    }
    Matrix& put(int row, glm::dvec3 part) {
        for (int index = 0; index < 3; ++index) at[row + index][0] = part[index];
        return *this;
    }
    [[nodiscard]] glm::dmat3 corner() const {
        glm::dmat3 block(0);
        for (int index = 0; index < 9; ++index) block[index % 3][index / 3] = at[index / 3][index % 3];
        return block;
    }
};

template <class Entry>
Matrix matrix_of(Entry entry) {
    Matrix result;
    for (int index = 0; index < 36; ++index) result.at[index / 6][index % 6] = entry(index / 6, index % 6);
    return result;
}

Matrix operator+(const Matrix& a, const Matrix& b) {
    return matrix_of([&](int i, int j) { return a.at[i][j] + b.at[i][j]; });
}

Matrix operator-(const Matrix& a, const Matrix& b) {
    return matrix_of([&](int i, int j) { return a.at[i][j] - b.at[i][j]; });
}

Matrix operator*(const Matrix& a, const Matrix& b) {
    return matrix_of([&](int i, int j) {
        double sum = 0;
        for (int k = 0; k < 6; ++k) sum += a.at[i][k] * b.at[k][j];
        return sum;
    });
}

Matrix transposed(const Matrix& a) {
    return matrix_of([&](int i, int j) { return a.at[j][i]; });
}

bool are_close(const Matrix& a, const Matrix& b) {
    for (int index = 0; index < 36; ++index) {
        const double expected = b.at[index / 6][index % 6];
        if (!(std::abs(a.at[index / 6][index % 6] - expected) < 1e-6 * (1 + std::abs(expected)))) return false;
    }
    return true;
}

/// The textbook filter.
struct Plain {
    Matrix x, p;

    explicit Plain(const Kalman& from) {
        x.put(0, from.position).put(3, from.velocity);
        p.put(0, 0, from.pp).put(0, 3, from.pv).put(3, 0, glm::transpose(from.pv)).put(3, 3, from.vv);
    }
    void predict(double t, double agility) {
        const glm::dmat3 one(1);
        const Matrix f = Matrix().put(0, 0, one).put(0, 3, one * t).put(3, 3, one);
        const glm::dmat3 q = one * (agility * t);
        x = f * x;
        p = f * p * transposed(f) +
            Matrix().put(0, 0, q * (t * t / 3)).put(0, 3, q * (t / 2)).put(3, 0, q * (t / 2)).put(3, 3, q);
    }
    /// Returns the squared Mahalanobis distance of the measurement.
    double update(const Detection& detection) {
        const Matrix h = Matrix().put(0, 0, glm::dmat3(1)).put(0, 3, detection.lag);
        const Matrix y = Matrix().put(0, detection.position + detection.lag * detection.velocity) - h * x;
        const Matrix weight = Matrix().put(0, 0, glm::inverse((h * p * transposed(h)).corner() + detection.covariance));
        const Matrix gain = p * transposed(h) * weight;
        x = x + gain * y;
        p = p - gain * h * p;
        return (transposed(y) * weight * y).at[0][0];
    }
    [[nodiscard]] bool matches(const Kalman& filter) const {
        return are_close(Plain(filter).x, x) && are_close(Plain(filter).p, p);
    }
};

glm::dmat3 any_matrix(double half) {
    return {any_in_cube(half), any_in_cube(half), any_in_cube(half)};
}

Detection any_detection() {
    const glm::dmat3 root = any_matrix(0.3);
    return {.position = any_in_cube(3),
            .covariance = root * glm::transpose(root) + glm::dmat3(0.01),
            .lag = any_matrix(0.02),
            .velocity = any_in_cube(20)};
}

TEST(Kalman, IsThePlainFilterOfSixStates) {
    for_all([] {
        Kalman filter = Kalman::start(any_detection(), 9);
        Plain plain(filter);
        for (int step = 0; step < 4; ++step) {
            const double elapsed_s = any_between(0, 0.2);
            const double agility = any_between(0, 20);
            filter.predict(elapsed_s, agility);
            plain.predict(elapsed_s, agility);
            RC_ASSERT(plain.matches(filter));

            const Detection detection = any_detection();
            const double size2 = plain.update(detection);
            RC_ASSERT(std::abs(filter.surprise_at(detection).size2() - size2) < 1e-6 * (1 + size2));
            filter.update(detection);
            RC_ASSERT(plain.matches(filter));
        }
    });
}

TEST(Kalman, StartsAsIfItHadKnownNothingOfThePosition) {
    for_all([] {
        const Detection detection = any_detection();
        Plain plain({.pp = glm::dmat3(3e7), .vv = glm::dmat3(1)});
        plain.update(detection);
        RC_ASSERT(plain.matches(Kalman::start(detection, 1)));
    });
}

TEST(Kalman, AbsorbingAMeasurementsPosteriorIsTheSameAsUpdating) {
    for_all([] {
        Kalman filter = Kalman::start(any_detection(), 9);
        filter.predict(any_between(0.01, 0.2), 9);
        Detection detection = any_detection();
        detection.lag = glm::dmat3(0);
        Plain plain(filter);
        plain.update(detection);
        filter.absorb(plain.x.corner()[0] - filter.position, plain.p.corner());
        RC_ASSERT(plain.matches(filter));
    });
}

}  // namespace
}  // namespace vs::test
