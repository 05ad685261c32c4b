// What the tracks of one moment say of the cameras' aims and clocks. Only the rays count, and not where a target was
// expected, so a flock that swerves moves no camera.
#pragma once

#include "calibrate/fit/algebra.hpp"
#include "track/steadier.hpp"

namespace vs::follow {

/// Each camera has a turn and a delay.
inline constexpr Eigen::Index unknowns = 4, delay_index = 3;

inline Eigen::Index index_of(std::size_t camera) {
    return unknowns * static_cast<Eigen::Index>(camera);
}

/// Cameras that are solved together. That costs the cube of their number, so a large rig has several groups, each of
/// which is a rig of its own. They take its cameras in turn, so that each is spread all over it.
struct Group {
    std::size_t number = 0;
    std::size_t cameras = 0;  ///< Of the whole rig.

    static std::size_t count_among(std::size_t cameras) { return cameras <= few_cameras ? 1 : (cameras + 15) / 16; }
    static Group of(std::size_t camera, std::size_t cameras) { return {camera % count_among(cameras), cameras}; }
    template <class Work>
    static void for_each(std::size_t cameras, const Work& work) {
        for (std::size_t number = 0; number < count_among(cameras); ++number) work(Group{number, cameras});
    }
    /// A matrix over the unknowns that has nothing between groups. It is kept as their blocks, side by side.
    static Matrix zero_blocks(std::size_t cameras) {
        const Eigen::Index side = Group{0, cameras}.size();
        return Matrix::Zero(side, side * static_cast<Eigen::Index>(count_among(cameras)));
    }
    /// In such a matrix, the part of one camera with itself.
    static auto own_block(auto& blocks, std::size_t camera) {
        const auto groups = static_cast<std::size_t>(blocks.cols() / blocks.rows());
        const Eigen::Index first = index_of(camera / groups);
        return blocks.template block<unknowns, unknowns>(
            first, static_cast<Eigen::Index>(camera % groups) * blocks.rows() + first);
    }

    /// Its unknowns.
    [[nodiscard]] Eigen::Index size() const {
        return index_of((cameras - number + count_among(cameras) - 1) / count_among(cameras));
    }
    [[nodiscard]] auto block_of(auto& blocks) const {
        return blocks.block(0, static_cast<Eigen::Index>(number) * blocks.rows(), size(), size());
    }
    [[nodiscard]] Vector part_of(const Vector& all) const;
    void set_part(Vector& all, const Vector& part) const;
};

/// The logarithm of the likelihood of a change x is pull . x - x . information x / 2.
struct Equations {
    Matrix information;  ///< As blocks.
    Vector pull;

    explicit Equations(std::size_t cameras)
        : information(Group::zero_blocks(cameras)), pull(Vector::Zero(index_of(cameras))) {}
    void clear() {
        information.setZero();
        pull.setZero();
    }
};

/// One target's spots on the trails that it holds.
class Misses {
public:
    struct Ray {
        std::size_t camera = 0;
        Eigen::Matrix<double, 2, 3> by_place;
        Eigen::Matrix<double, 2, unknowns> by_camera;
        Eigen::Vector2d miss, bias;  ///< The first includes the second, which the target has learnt.
        double noise2 = 0;           ///< The variance of its spots on each axis.
        double width_px = 0;
    };

    /// Returns whether two cameras have such a spot. `cameras` are those that count.
    bool take(const History& history, const Steadier::Sight& sight, CameraSet cameras);

    [[nodiscard]] std::span<const Ray> rays() const { return {rays_.data(), count_}; }
    /// Makes the misses those that would be left if the cameras were changed by this much.
    void allow_for(const Vector& change);
    /// Writes what is left of each miss, or of its part that is not bias, wherever the target lies. Returns the RMS of
    /// that on each free axis.
    double residuals(bool with_bias, std::span<Eigen::Vector2d> left = {}) const;
    /// `weights` has the inverse of a variance for each ray.
    void add_to(Equations& equations, std::span<const double> weights) const;

private:
    struct Place;
    [[nodiscard]] Place place_by(std::span<const std::size_t> chosen, std::span<const double> weights) const;

    std::array<Ray, max_cameras> rays_;
    std::size_t count_ = 0;
};

}  // namespace vs::follow
