#include "io/export/png.hpp"

#include <stb_image_write.h>

#include "core/base/error.hpp"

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
