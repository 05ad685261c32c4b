#include "calibrate/fit/doubts.hpp"

#include <utility>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace vs::refine {
namespace {

constexpr std::size_t most_probes = 48;

/// The changes that shift, turn and scale the whole rig.
Matrix whole_moves(const Rig& rig) {
    Matrix moves = Matrix::Zero(index_of(rig.size()), 7);
    for (std::size_t camera = 0; camera < rig.size(); ++camera) {
        const glm::dvec3 arm = rig[camera].camera.pose.position - rig[0].camera.pose.position;
        auto place = moves.middleRows<3>(index_of(camera, part::place));
        for (int axis = 0; axis < 3; ++axis) {
            place(axis, axis) = moves(index_of(camera, part::turn) + axis, 3 + axis) = 1;
            place.col(3 + axis) = column_of(glm::cross(glm::dmat3(1)[axis], arm));
        }
        place.col(6) = column_of(arm);
    }
    return moves;
}

/// Takes out of each change the move of the whole rig that is most like it.
Matrix of_shape(const Rig& rig, const Matrix& open, double range_m) {
    const Matrix moves = whole_moves(rig);
    Matrix weighted = moves.transpose();
    for (std::size_t camera = 0; camera < rig.size(); ++camera)
        weighted.middleCols<3>(index_of(camera, part::turn)) *= square(range_m);
    return open - product(moves, Cholesky(product(weighted, moves)).solve(product(weighted, open)));
}

/// What the open changes do to a point that several cameras see.
struct Probe {
    std::vector<std::pair<std::size_t, double>> miss_px;
    double shape = 0;

    Probe(const Rig& rig, std::span<const std::size_t> cameras, const Matrix& open, glm::dvec3 position) {
        Matrix by_place(0, 3);
        Matrix moved(0, open.cols());
        for (const std::size_t camera : cameras) {
            const std::optional<Projection> seen = projection_of(rig[camera].camera, position, 0);
            if (!seen) continue;
            const Eigen::Index row = by_place.rows();
            by_place.conservativeResize(row + 2, 3);
            moved.conservativeResize(row + 2, open.cols());
            by_place.row(row) = column_of(seen->du / rig[camera].focal_px());
            by_place.row(row + 1) = column_of(seen->dv / rig[camera].focal_px());
            moved.middleRows(row, 2) = product(slopes_of(rig[camera], *seen, position, {}, 0) / rig[camera].focal_px(),
                                               open.middleRows(index_of(camera), part::count));
            miss_px.emplace_back(camera, 0);
        }
        if (miss_px.size() < 2) {
            miss_px.clear();
            return;
        }
        const Cholesky geometry(product(by_place.transpose(), by_place));
        const Matrix shifts = geometry.solve(product(by_place.transpose(), moved));
        const Matrix misses = moved - product(by_place, shifts);
        shape = shifts.norm() / geometry.inverse_root().norm();
        for (Eigen::Index row = 0; auto& [camera, px] : miss_px)
            px = misses.middleRows(std::exchange(row, row + 2), 2).norm() * rig[camera].focal_px();
    }
};

}  // namespace

Doubts doubts_of(const Bundle& bundle, const Matrix& open, bool is_afloat) {
    const Rig& rig = bundle.rig;
    const Matrix shaping = of_shape(rig, open, range_of(rig, bundle.arcs));
    Doubts doubts;
    std::vector<std::size_t> all;
    for (std::size_t camera = 0; camera < rig.size(); ++camera) {
        doubts.cameras.push_back(doubt_of(is_afloat ? shaping : open, camera));
        all.push_back(camera);
    }

    // Later flights will not be where these were. So misses are probed across each picture, at these flights' ranges.
    std::vector<double> shapes;
    std::vector<std::vector<double>> misses_px(rig.size());
    for (std::size_t index = 0; index < most_probes + 4 * rig.size(); ++index) {
        const auto share = [&](double step) { return std::fmod(0.5 + step * static_cast<double>(index), 1.0); };
        const Arc& arc =
            bundle.arcs[static_cast<std::size_t>(share(0.618034) * static_cast<double>(bundle.arcs.size()))];
        if (const Probe own(rig, all, shaping, arc.terms[0]); !own.miss_px.empty()) shapes.push_back(own.shape);
        const Camera& camera = rig[arc.views[index % arc.views.size()].trail.camera].camera;
        const std::optional<glm::dvec3> ray =
            camera.ray(glm::dvec2(camera.lens.size) * (0.1 + 0.8 * glm::dvec2(share(0.754878), share(0.56984))));
        if (!ray) continue;
        const glm::dvec3 eye = camera.pose.position;
        for (const auto& [seer, px] : Probe(rig, all, shaping, eye + *ray * glm::distance(eye, arc.terms[0])).miss_px)
            misses_px[seer].push_back(px);
    }
    doubts.shape = median_of(std::move(shapes));
    for (std::vector<double>& misses : misses_px) doubts.miss_px.push_back(median_of(std::move(misses)));
    return doubts;
}

}  // namespace vs::refine
