#include "tests/app/pictures.hpp"

#include <algorithm>
#include <cstring>

#include <stb_image.h>
#include <glm/geometric.hpp>
#include <glm/packing.hpp>

#include "io/export/png.hpp"
#include "tests/support/places.hpp"

namespace vs::test {
namespace {

constexpr float visible_step = 0.04F;
constexpr double tolerated_share = 0.002;

/// Luma and two colour differences of the mean of 3 x 3 pixels. sRGB is already about even in lightness, and the eye
/// is less keen on fine colour.
glm::vec3 seen_at(const Picture& picture, int x, int y) {
    glm::vec3 rgb(0);
    for (int index = 0; index < 9; ++index) {
        const int u = std::clamp(x + index % 3 - 1, 0, picture.size.x - 1);
        const int v = std::clamp(y + index / 3 - 1, 0, picture.size.y - 1);
        rgb += glm::vec3(glm::unpackUnorm4x8(row_of(picture.pixels.data(), picture.size.x, v)[u])) / 9.0F;
    }
    const float luma = glm::dot(rgb, {0.299F, 0.587F, 0.114F});
    return {luma, 0.4F * (rgb.b - luma), 0.5F * (rgb.r - luma)};
}

}  // namespace

Picture read_png(const Path& file) {
    Picture picture;
    const std::unique_ptr<stbi_uc, void (*)(void*)> data(
        stbi_load(file.c_str(), &picture.size.x, &picture.size.y, nullptr, 4), stbi_image_free);
    if (!data) throw std::runtime_error("cannot read " + file.string());
    picture.pixels.resize(static_cast<std::size_t>(picture.size.x) * picture.size.y);
    std::memcpy(picture.pixels.data(), data.get(), 4 * picture.pixels.size());
    return picture;
}

void save_png(const Path& file, const Picture& picture) {
    create_directories(file.parent_path());
    OutputFile output(file);
    write_png(output, picture);
    output.commit();
}

void mask(Picture& picture, glm::ivec4 rect) {
    for (int y = rect.y; y < rect.y + rect.w; ++y)
        std::fill_n(row_of(picture.pixels.data(), picture.size.x, y) + rect.x, rect.z, 0);
}

std::vector<bool> visible_differences(const Picture& a, const Picture& b) {
    std::vector<bool> differs;
    for (int y = 0; y < a.size.y; ++y) {
        for (int x = 0; x < a.size.x; ++x)
            differs.push_back(glm::distance(seen_at(a, x, y), seen_at(b, x, y)) > visible_step);
    }
    return differs;
}

Path difference_path(const std::string& name) {
    return program_path().parent_path() / "screenshots" / (name + "-difference.png");
}

testing::AssertionResult look_alike(const Picture& actual, const Picture& expected, const std::string& name) {
    if (actual.size != expected.size) return testing::AssertionFailure() << name << " has another size";
    const std::vector<bool> differs = visible_differences(actual, expected);
    const double share =
        static_cast<double>(std::count(differs.begin(), differs.end(), true)) / static_cast<double>(differs.size());
    if (share <= tolerated_share) return testing::AssertionSuccess();

    Picture marked = expected;
    for (std::size_t index = 0; index < differs.size(); ++index)
        marked.pixels[index] = differs[index] ? 0x0000FF : marked.pixels[index] >> 1U & 0x7F7F7FU;
    save_png(difference_path(name), marked);
    save_png(difference_path(name).replace_filename(name + ".png"), actual);
    return testing::AssertionFailure() << 100 * share << " % of the pixels differ: see " << difference_path(name);
}

}  // namespace vs::test
