#include "io/video/screenshot.hpp"

#include <cstring>

#include <stb_image.h>

#include "core/base/error.hpp"

namespace vs {

Picture read_screenshot(const Path& file) {
    const std::string bytes = read_file(file, std::size_t{1} << 29U);
    const auto refusal = [&](std::string_view cause) { return Error("cannot read {}: {}", file.string(), cause); };
    if (bytes.starts_with("version https://git-lfs"))
        throw refusal("it is only a pointer of Git LFS; run git lfs pull");
    if (!bytes.starts_with("\x89PNG")) throw refusal("it is not a PNG file");
    const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const auto length = static_cast<int>(bytes.size());
    Picture picture;
    if (stbi_info_from_memory(data, length, &picture.size.x, &picture.size.y, nullptr) == 0)
        throw refusal("it is damaged, or far too large");
    if (picture.size.x > max_screenshot_side || picture.size.y > max_screenshot_side)
        throw refusal(fmt::format("it has more than {} pixels a side", max_screenshot_side));
    const std::unique_ptr<stbi_uc, void (*)(void*)> rgba(
        stbi_load_from_memory(data, length, &picture.size.x, &picture.size.y, nullptr, 4), stbi_image_free);
    if (!rgba) throw refusal("it is damaged or cut short");
    picture.pixels.resize(static_cast<std::size_t>(picture.size.x) * static_cast<std::size_t>(picture.size.y));
    std::memcpy(picture.pixels.data(), rgba.get(), 4 * picture.pixels.size());
    return picture;
}

}  // namespace vs
