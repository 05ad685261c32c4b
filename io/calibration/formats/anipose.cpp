// Anipose's and Pose2Sim's TOML: a table for each camera.
#include "io/calibration/reader.hpp"

namespace vs::calibration {

bool read_anipose(const Node& root, Reading& reading) {
    for (const Node& table : root.children) {
        if (table.find("matrix") == nullptr || table.find("distortions") == nullptr) continue;
        with_context(table.key, [&] {
            Calibration lens = lens_in(table.at("matrix"));
            if (const Node* size = table.find("size"))
                lens.resolution = checked_size(size->numbers(2)[0], size->numbers(2)[1]);
            const Node* fisheye = table.find("fisheye");
            set_distortion(lens, fisheye != nullptr && fisheye->is_true() ? LensKind::fisheye : LensKind::pinhole,
                           table.at("distortions").numbers());
            const Node* name = table.find("name");
            reading.add(name != nullptr ? name->text : table.key,
                        pose_of(rotation_in(table.at("rotation")), vector_in(table.at("translation"))), lens);
        });
        reading.result.format = "Anipose or Pose2Sim";
    }
    return !reading.result.scene.cameras.empty();
}

}  // namespace vs::calibration
