// Volumes in files, which docs/volumes.md describes.
#pragma once

#include <array>
#include <vector>

#include "core/backend/backend.hpp"
#include "core/base/files.hpp"
#include "core/geometry/volume.hpp"

namespace vs {

/// A volume in the host's memory, where only the bricks that hold something take room.
class HostVolume {
public:
    /// The axis that a slice lies across. Within it, an x slice is indexed [y][z] and a z slice [y][x].
    enum class Across : std::uint8_t { x, z };
    using Brick = std::array<float, brick_voxels>;

    /// All zeros.
    explicit HostVolume(glm::ivec3 size);
    HostVolume(Backend& backend, const Volume& volume);

    [[nodiscard]] glm::ivec3 size() const { return layout_.size; }
    [[nodiscard]] int slice_count(Across axis) const { return axis == Across::x ? size().x : size().z; }
    [[nodiscard]] std::size_t slice_voxels(Across axis) const;
    /// Each slice is set once.
    void set_slice(Across axis, int index, std::span<const float> values);
    void get_slice(Across axis, int index, std::span<float> values) const;
    /// As a Volume orders them and their voxels; null for one of zeros.
    [[nodiscard]] std::span<const std::unique_ptr<Brick>> bricks() const { return bricks_; }

private:
    Volume layout_;
    std::vector<std::unique_ptr<Brick>> bricks_;
};

enum class VolumeFormat : std::uint8_t { bin, npy, nrrd };

/// The grid of Pixeltovoxelprojector's ray_voxel. A .bin file does not give its centre, so it is taken for this one's.
inline const Grid ray_voxel_grid{{0, 0, 500}, {500, 500, 500}, 6};

/// By the extension, in any case.
VolumeFormat volume_format_of(const Path& file, VolumeFormat otherwise);
bool has_volume_extension(const Path& file);
/// Tells a volume's .bin from a lidar's and from COLMAP's.
bool is_volume_file(const Path& file);

// Both throw an Error that names the file. The first reads only its header, and fills in what that does not say.
Grid read_volume_grid(const Path& file);
HostVolume read_volume(const Path& file);

/// `grid` has the volume's size, which for .bin is a cube. It does not commit.
void write_volume(OutputFile& file, VolumeFormat format, const HostVolume& volume, const Grid& grid);

}  // namespace vs
