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

/// By Gauss and Jordan, for a covariance. Also gives the logarithm of its determinant.
Matrix inverted(Matrix a, double* log_determinant = nullptr) {
    Matrix result = matrix_of([](int i, int j) { return i == j ? 1.0 : 0.0; });
    for (int k = 0; k < 6; ++k) {
        if (log_determinant != nullptr) *log_determinant += std::log(a.at[k][k]);
        const Matrix step = matrix_of([&](int i, int j) {
            if (j != k) return i == j ? 1.0 : 0.0;
            return (i == k ? 1 : -a.at[i][k]) / a.at[k][k];
        });
        a = step * a;
        result = step * result;
    }
    return result;
}

Matrix transition(double t) {
    const glm::dmat3 one(1);
    return Matrix().put(0, 0, one).put(0, 3, one * t).put(3, 3, one);
}

/// The textbook filter.
struct Plain {
    Matrix x, p;

    explicit Plain(const Kalman& from) {
        x.put(0, from.position).put(3, from.velocity);
        p.put(0, 0, from.pp).put(0, 3, from.pv).put(3, 0, glm::transpose(from.pv)).put(3, 3, from.vv);
    }
    /// Backwards, it allows for the noise of that time and then undoes the motion.
    void predict(double elapsed_s, double agility) {
        const double t = std::abs(elapsed_s);
        const glm::dmat3 q(agility * t);
        const Matrix noise =
            Matrix().put(0, 0, q * (t * t / 3)).put(0, 3, q * (t / 2)).put(3, 0, q * (t / 2)).put(3, 3, q);
        const Matrix f = transition(elapsed_s);
        x = f * x;
        p = elapsed_s >= 0 ? f * p * transposed(f) + noise : f * (p + noise) * transposed(f);
    }
    /// `values` are measured of `rows` times the position.
    void update(const glm::dmat3& rows, glm::dvec3 values, const glm::dmat3& covariance) {
        const Matrix h = Matrix().put(0, 0, rows);
        const Matrix weight = Matrix().put(0, 0, glm::inverse((h * p * transposed(h)).corner() + covariance));
        const Matrix gain = p * transposed(h) * weight;
        x = x + gain * (Matrix().put(0, values) - h * x);
        p = p - gain * h * p;
    }
    /// After Rauch, Tung and Striebel.
    void smooth(const Plain& later, double elapsed_s, double agility) {
        Plain expected = *this;
        expected.predict(elapsed_s, agility);
        const Matrix gain = p * transposed(transition(elapsed_s)) * inverted(expected.p);
        x = x + gain * (later.x - expected.x);
        p = p + gain * (later.p - expected.p) * transposed(gain);
    }
    [[nodiscard]] bool matches(const Kalman& filter) const {
        return are_close(Plain(filter).x, x) && are_close(Plain(filter).p, p);
    }
};

glm::dmat3 any_matrix(double half) {
    return {any_in_cube(half), any_in_cube(half), any_in_cube(half)};
}

glm::dmat3 any_covariance(double half) {
    const glm::dmat3 root = any_matrix(half);
    return root * glm::transpose(root) + glm::dmat3(0.01);
}

/// Its velocity depends on its position in any way, so that `pv` is not symmetric.
Kalman any_state() {
    const glm::dmat3 pp = any_covariance(0.5);
    const glm::dmat3 slope = any_matrix(2);
    return {any_in_cube(3), any_in_cube(20), pp, pp * glm::transpose(slope),
            slope * pp * glm::transpose(slope) + any_covariance(2)};
}

TEST(Kalman, IsThePlainFilterOfSixStatesForwardsAndBackwards) {
    for_all([] {
        Kalman filter = any_state();
        Plain plain(filter);
        for (int step = 0; step < 4; ++step) {
            const double elapsed_s = any_between(-0.2, 0.2);
            const double agility = any_between(0, 20);
            filter.predict(elapsed_s, agility);
            plain.predict(elapsed_s, agility);
            RC_ASSERT(plain.matches(filter));

            Measurement measurement{.about = any_in_cube(3)};
            for (int count = any_int(0, 2); count > 0; --count) {
                const glm::dvec3 position = any_in_cube(3);
                const glm::dmat3 covariance = any_covariance(0.3);
                measurement.add(position, covariance);
                plain.update(glm::dmat3(1), position, covariance);
            }
            filter.update(measurement);
            RC_ASSERT(plain.matches(filter));
        }
    });
}

TEST(Kalman, TakesAMeasurementThatLeavesOneDirectionOpen) {
    for_all([] {
        Kalman filter = any_state();
        Plain plain(filter);
        const glm::dmat3 rows = glm::transpose(glm::dmat3(any_in_cube(5), any_in_cube(5), glm::dvec3(0)));
        const glm::dvec3 about = any_in_cube(3);
        const glm::dvec3 values(any_between(-9, 9), any_between(-9, 9), 0);
        filter.update({about, glm::transpose(rows) * rows, glm::transpose(rows) * (values - rows * about)});
        plain.update(rows, values, glm::dmat3(1));
        RC_ASSERT(plain.matches(filter));
    });
}

TEST(Kalman, AbsorbingAMeasurementsPosteriorIsTheSameAsUpdating) {
    for_all([] {
        Kalman filter = any_state();
        Plain plain(filter);
        plain.update(glm::dmat3(1), any_in_cube(3), any_covariance(0.3));
        filter.absorb(plain.x.corner()[0] - filter.position, plain.p.corner());
        RC_ASSERT(plain.matches(filter));
    });
}

TEST(Kalman, SmoothsAsThePlainSmootherDoes) {
    for_all([] {
        Kalman filter = any_state();
        const Kalman later = any_state();
        const double elapsed_s = any_between(0, 2);
        const double agility = any_between(0, 20);
        Plain plain(filter);
        filter.smooth(later, elapsed_s, agility);
        plain.smooth(Plain(later), elapsed_s, agility);
        RC_ASSERT(plain.matches(filter));
    });
}

TEST(Kalman, TheDistanceOfTwoEstimatesIsInTheirJointCovariance) {
    for_all([] {
        const Kalman first = any_state();
        const Kalman second = any_state();
        const Matrix apart = Plain(second).x - Plain(first).x;
        double log_room = 0;
        const double size2 =
            (transposed(apart) * inverted(Plain(first).p + Plain(second).p, &log_room) * apart).at[0][0];
        const Kalman::Distance distance = first.distance_to(second);
        RC_ASSERT(std::abs(distance.size2 - size2) < 1e-6 * (1 + size2));
        RC_ASSERT(std::abs(distance.log_room - log_room) < 1e-6);
    });
}

}  // namespace
}  // namespace vs::test
