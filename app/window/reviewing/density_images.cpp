#include "app/window/reviewing/density_images.hpp"

#include "core/backend/storage.hpp"
#include "core/stages/paint.hpp"
#include "engine/backends.hpp"

namespace vs {

SharedImages& DensityImages::of(const std::shared_ptr<const Density>& density) {
    if (!backend_) backend_ = choose_backend({"cpu"}).backend;
    Handover& handover = handover_ ? *handover_ : handover_.emplace(gpu_, *backend_);
    if (painted_ != density) {
        const VolumeStore store(*backend_, density->grid.size);
        const Volume& volume = store.volume();
        for (int brick = 0; brick < volume.brick_count(); ++brick) {
            volume.lit[brick] = all_cells;
            for (int slot = 0; slot < brick_voxels; ++slot) {
                const glm::ivec3 voxel = volume.brick_corner(brick) + slot_voxel(slot);
                volume.brick_values(brick)[slot] =
                    volume.contains(voxel) ? density->values[density->index_of(voxel)] : 0;
            }
        }
        const Display::Target target = handover.claim({volume.size});
        backend_->paint().write(target.surfaces, volume, {}, target.order);
        handover.publish({});
        painted_ = density;
    }
    return *handover.take()->images;
}

}  // namespace vs
