#include "io/export/png.hpp"

#include <stb_image_write.h>

extern "C" {
#include <libavutil/base64.h>
}

#include "core/base/error.hpp"

namespace vs {
namespace {

using namespace std::string_view_literals;

/// The signature and the IHDR chunk.
constexpr std::size_t header_bytes = 33;
/// A chunk that tells a screenshot from a photograph or a mask: its length, its text and its CRC.
constexpr std::string_view software_chunk = "\000\000\000\023tEXtSoftware\0voxelscope\134\113\120\011"sv;

std::string encode_png(glm::ivec2 size, int channels, const std::uint8_t* samples) {
    std::string encoded;
    const auto append = [](void* to, void* data, int count) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(data), static_cast<std::size_t>(count));
    };
    if (stbi_write_png_to_func(append, &encoded, size.x, size.y, channels, samples, 0) == 0) {
        throw Error("out of memory: cannot encode a picture of {} x {}", size.x, size.y);
    }
    return encoded;
}

}  // namespace

void write_png(OutputFile& file, const Picture& picture) {
    std::vector<std::uint8_t> rgb;
    rgb.reserve(3 * picture.pixels.size());
    for (const std::uint32_t pixel : picture.pixels) {
        for (const unsigned shift : {0U, 8U, 16U}) rgb.push_back(static_cast<std::uint8_t>(pixel >> shift));
    }
    file.write(encode_png(picture.size, 3, rgb.data()).insert(header_bytes, software_chunk));
}

void write_png(OutputFile& file, const MaskPicture& mask) {
    file.write(encode_png(mask.size, 1, mask.pixels.data()));
}

std::string png_data_url(const MaskPicture& grey) {
    const std::string png = encode_png(grey.size, 1, grey.pixels.data());
    std::string letters(AV_BASE64_SIZE(png.size()), '\0');
    av_base64_encode(letters.data(), static_cast<int>(letters.size()),
                     reinterpret_cast<const std::uint8_t*>(png.data()), static_cast<int>(png.size()));
    letters.pop_back();
    return "data:image/png;base64," + letters;
}

bool is_screenshot(std::string_view start) {
    return start.size() > header_bytes && start.substr(header_bytes).starts_with(software_chunk);
}

}  // namespace vs
