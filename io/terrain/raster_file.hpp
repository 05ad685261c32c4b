// Raster files through GDAL, which is loaded when the first is opened. Places in a raster count from the centre of its
// top-left cell.
#pragma once

#include <vector>

#include "core/base/files.hpp"
#include "io/terrain/rpc.hpp"

namespace vs {

/// Every `step`th cell from `first`, `count` of them along each axis.
struct RasterWindow {
    glm::ivec2 first{0}, count{0};
    int step = 1;

    [[nodiscard]] std::size_t cells() const {
        return static_cast<std::size_t>(count.x) * static_cast<std::size_t>(count.y);
    }
};

/// Every fault is an Error that names the file.
class RasterFile {
public:
    /// Only a regular file on this machine, in a format that cannot refer to anything elsewhere.
    explicit RasterFile(Path path);

    [[nodiscard]] const Path& path() const { return path_; }
    [[nodiscard]] glm::ivec2 size() const { return size_; }
    [[nodiscard]] int bands() const;
    [[nodiscard]] bool has_bytes() const;
    /// Itself and its side files.
    [[nodiscard]] std::vector<Path> files() const;
    /// From the file or a side file; empty if there is none. A damaged side file is a fault at the first call.
    [[nodiscard]] Metadata rpc() const;
    /// Row by row, after the band's scale and offset, with feet as metres. No-data is NaN. Bands count from 0.
    [[nodiscard]] std::vector<float> read(int band, const RasterWindow& window) const;

    [[nodiscard]] bool has_geotransform() const { return has_geotransform_; }
    /// Whether it also has a coordinate system.
    [[nodiscard]] bool is_on_earth() const;
    /// Turns places into longitude and latitude on WGS84, or into the geotransform's own coordinates if it is not on
    /// the Earth. What has no such place becomes NaN.
    void to_map(std::span<glm::dvec2> places) const;
    void from_map(std::span<glm::dvec2> places) const;

private:
    [[noreturn]] void fail(const std::string& cause) const;
    void transform(std::span<glm::dvec2> places, bool to_wgs84) const;

    Path path_;
    std::unique_ptr<void, void (*)(void*)> dataset_{nullptr, nullptr};
    glm::ivec2 size_{0};
    std::array<double, 6> geotransform_{};
    bool has_geotransform_ = false;
};

/// A Float32 TIFF whose no-data is NaN, with `rpc` in its RPC tag.
void write_tiff(OutputFile& file, glm::ivec2 size, std::span<const float> values, const Metadata& rpc);

}  // namespace vs
