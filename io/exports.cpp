#include "io/exports.hpp"

#include <bit>

#include <fmt/format.h>
#include <stb_image_write.h>

#include "core/error.hpp"
#include "io/volume_file.hpp"

namespace vs {
namespace {

void encode_png(OutputFile& file, glm::ivec2 size, int channels, const std::uint8_t* samples) {
    std::string encoded;
    const auto append = [](void* to, void* data, int count) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(data), static_cast<std::size_t>(count));
    };
    if (stbi_write_png_to_func(append, &encoded, size.x, size.y, channels, samples, 0) == 0) {
        throw Error("out of memory: cannot encode a picture of {} x {}", size.x, size.y);
    }
    file.write(encoded);
}

}  // namespace

DetectionsCsv::DetectionsCsv(const Path& path) : file_(path) {
    file_.write("time,x,y,z,cameras,score\n");
}

void DetectionsCsv::add(double time_s, std::span<const Detection> detections) {
    for (const Detection& detection : detections) {
        fmt::memory_buffer row;
        fmt::format_to(std::back_inserter(row), "{:.6f},{:.4f},{:.4f},{:.4f},{},{:.5g}\n", time_s, detection.position.x,
                       detection.position.y, detection.position.z, std::popcount(detection.cameras), detection.score);
        file_.write(std::string_view(row.data(), row.size()));
    }
}

TracksCsv::TracksCsv(const Path& path, const TracksOptions& options) : file_(path), options_(options) {
    file_.write(fmt::format("time,id,x,y,z,vx,vy,vz,cameras,score,error{}{}\n",
                            options.site ? ",latitude,longitude,height" : "", options.has_utc ? ",utc" : ""));
}

void TracksCsv::add(const TrackPoint& point) {
    const glm::dvec3 at = point.position;
    const glm::dvec3 velocity = point.velocity;
    fmt::memory_buffer row;
    fmt::format_to(std::back_inserter(row), "{:.6f},{},{:.4f},{:.4f},{:.4f},{:.4f},{:.4f},{:.4f},{},{:.5g},{:.4g}",
                   point.time_s, point.id, at.x, at.y, at.z, velocity.x, velocity.y, velocity.z,
                   std::popcount(point.cameras), point.score, point.error_m);
    if (options_.site) {
        const Geodetic place = options_.site->to_geodetic(at);
        fmt::format_to(std::back_inserter(row), ",{:.9f},{:.9f},{:.4f}", place.latitude, place.longitude, place.height);
    }
    if (options_.has_utc) fmt::format_to(std::back_inserter(row), ",{}", utc_of(point));
    row.push_back('\n');
    file_.write(std::string_view(row.data(), row.size()));
}

void write_npy(OutputFile& file, Backend& backend, const Volume& volume) {
    write_volume(file, VolumeFormat::npy, HostVolume(backend, volume), {.size = volume.size});
}

void write_png(OutputFile& file, const Picture& picture) {
    std::vector<std::uint8_t> rgb;
    rgb.reserve(3 * picture.pixels.size());
    for (const std::uint32_t pixel : picture.pixels) {
        for (const unsigned shift : {0U, 8U, 16U}) rgb.push_back(static_cast<std::uint8_t>(pixel >> shift));
    }
    encode_png(file, picture.size, 3, rgb.data());
}

void write_png(OutputFile& file, const MaskPicture& mask) {
    encode_png(file, mask.size, 1, mask.pixels.data());
}

}  // namespace vs
