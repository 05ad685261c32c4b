#include <bit>

#include <fmt/core.h>

#include "io/volume/volume_file.hpp"

namespace vs {
namespace {

static_assert(std::endian::native == std::endian::little);

void write_bin_header(OutputFile& file, const Grid& grid) {
    if (grid.size != glm::ivec3(grid.size.x)) throw std::logic_error("a .bin file holds a cube");
    const std::array words{static_cast<std::uint32_t>(grid.size.x), bits_of(static_cast<float>(grid.voxel))};
    file.write(std::as_bytes(std::span(words)));
}

void write_npy_header(OutputFile& file, glm::ivec3 size) {
    // Magic, version 1.0, and the length of what follows: 118 bytes, so that the data starts at 128.
    file.write(std::string_view("\x93NUMPY\x01\x00\x76\x00", 10));
    file.write(fmt::format(
        "{:117}\n",
        fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}, {}), }}", size.x, size.y, size.z)));
}

/// The origin is the centre of the first voxel. The space is the one whose coordinates ITK leaves as they are.
void write_nrrd_header(OutputFile& file, const Grid& grid) {
    const glm::dvec3 origin = grid.to_world(glm::dvec3(0.5));
    file.write(fmt::format("NRRD0004\ntype: float\ndimension: 3\nspace: left-posterior-superior\nsizes: {} {} {}\n",
                           grid.size.x, grid.size.y, grid.size.z));
    file.write(fmt::format("space directions: ({0},0,0) (0,{0},0) (0,0,{0})\n", grid.voxel));
    file.write(fmt::format("kinds: domain domain domain\nendian: little\nencoding: raw\nspace origin: ({},{},{})\n\n",
                           origin.x, origin.y, origin.z));
}

}  // namespace

void write_volume(OutputFile& file, VolumeFormat format, const HostVolume& volume, const Grid& grid) {
    if (format == VolumeFormat::bin) write_bin_header(file, grid);
    if (format == VolumeFormat::npy) write_npy_header(file, grid.size);
    if (format == VolumeFormat::nrrd) write_nrrd_header(file, grid);
    // NRRD could describe [x][y][z] too, but VTK takes the axes in the order of the file.
    const auto axis = format == VolumeFormat::nrrd ? HostVolume::Across::z : HostVolume::Across::x;
    std::vector<float> slice(volume.slice_voxels(axis));
    for (int index = 0; index < volume.slice_count(axis); ++index) {
        volume.get_slice(axis, index, slice);
        file.write(std::as_bytes(std::span(slice)));
    }
}

}  // namespace vs
