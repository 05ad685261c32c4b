// Kalibr's camchain. The world is the first camera's frame.
#include <algorithm>

#include <glm/matrix.hpp>

#include "io/calibration/formats/models.hpp"
#include "io/video/sources.hpp"

namespace vs::calibration {
namespace {

/// Takes points into a camera's frame, from whichever the key names.
Pose transform_in(const Node& node) {
    const std::vector<double> rows = node.numbers(node.count() == 12 ? 12 : 16);
    return pose_of(with_context(node.key, [&] { return checked_rotation(matrix_of(rows, 4)); }),
                   {rows[3], rows[7], rows[11]});
}

Pose inverse_of(const Pose& pose) {
    return {pose.to_camera({0, 0, 0}), glm::transpose(pose.camera_from_world)};
}

/// `inner` is given in the frame of `outer`.
Pose chained(const Pose& outer, const Pose& inner) {
    return {outer.position + inner.position * outer.camera_from_world,
            inner.camera_from_world * outer.camera_from_world};
}

std::optional<Pose> pose_on_imu(const Node& camera) {
    if (const Node* node = camera.find("T_cam_imu")) return transform_in(*node);
    if (const Node* node = camera.find("T_imu_cam")) return inverse_of(transform_in(*node));
    return std::nullopt;
}

Calibration lens_of(const Node& camera, Reading& reading) {
    const std::string& model = camera.at("camera_model").text;
    const std::string& distortion = camera.at("distortion_model").text;
    const bool is_pinhole = model == "pinhole";
    if (!is_pinhole && model != "omni" && model != "ds" && model != "eucm")
        throw Error("the camera_model \"{:.40}\" is none of pinhole, omni, ds and eucm", model);
    const std::size_t first = is_pinhole ? 0 : (model == "omni" ? 1 : 2);
    const std::vector<double> k = camera.at("intrinsics").numbers(first + 4);
    const std::vector<double> size = camera.at("resolution").numbers(2);
    Calibration lens{checked_size(size[0], size[1]),
                     Intrinsics{{k[first], k[first + 1]}, {k[first + 2], k[first + 3]}}};
    const auto coefficients = [&]() -> const Node& { return camera.at("distortion_coeffs"); };

    if (is_pinhole && (distortion == "equidistant" || distortion == "equi")) {
        set_distortion(lens, LensKind::fisheye, coefficients().numbers());
    } else if (is_pinhole && distortion == "fov") {
        fit_fisheye(lens, field_of_view_model(coefficients().number()), reading);
    } else if (distortion != "radtan" && distortion != "plumb_bob" && distortion != "none") {
        throw Error("the distortion_model \"{:.40}\" is not one that {} has", distortion, model);
    } else if (is_pinhole) {
        if (distortion != "none") set_distortion(lens, LensKind::pinhole, coefficients().numbers());
    } else {
        const LensModel plain = model == "omni" ? unified_model(k[0])
                                : model == "ds" ? double_sphere_model(k[0], k[1])
                                                : extended_unified_model(k[0], k[1]);
        fit_fisheye(lens, distortion == "none" ? plain : distorted(plain, coefficients().numbers(4)), reading);
    }
    return lens;
}

}  // namespace

bool read_kalibr(const Node& root, Reading& reading) {
    std::vector<const Node*> chain;
    for (const Node& camera : root.children) {
        if (camera.key.starts_with("cam") && camera.find("intrinsics") != nullptr &&
            camera.find("camera_model") != nullptr) {
            chain.push_back(&camera);
        }
    }
    // Kalibr writes cam10 before cam2.
    std::ranges::stable_sort(chain, naturally_before, &Node::key);
    Pose pose;
    for (const Node* camera : chain) {
        with_context(camera->key, [&] {
            if (camera != chain[0]) {
                const std::optional<Pose> first = pose_on_imu(*chain[0]);
                const std::optional<Pose> own = pose_on_imu(*camera);
                pose = camera->find("T_cn_cnm1") == nullptr && first && own
                           ? chained(inverse_of(*first), *own)
                           : chained(pose, transform_in(camera->at("T_cn_cnm1")));
            }
            reading.add(camera->key, pose, lens_of(*camera, reading));
        });
    }
    if (chain.empty()) return false;
    reading.result.format = "Kalibr";
    reading.result.has_poses = chain.size() > 1;
    if (chain.size() > 1) reading.note("The world is the first camera's frame, so its z points ahead, not up.");
    return true;
}

}  // namespace vs::calibration
