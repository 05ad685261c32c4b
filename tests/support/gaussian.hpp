#pragma once

#include <random>

#include "core/base/hd.hpp"

namespace vs::test {

/// The same normal deviates on every run.
class Gaussian {
public:
    explicit Gaussian(unsigned seed) : engine_(seed) {}
    glm::dvec3 vector(double sigma) { return sigma * glm::dvec3{normal_(engine_), normal_(engine_), normal_(engine_)}; }

private:
    std::mt19937 engine_;
    std::normal_distribution<double> normal_;
};

}  // namespace vs::test
