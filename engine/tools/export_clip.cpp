#include "engine/tools/export_clip.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "io/export/outputs.hpp"
#include "io/export/video_writer.hpp"

namespace vs {
namespace {

constexpr int magnification = 8, gap_px = 8, most_across = 4;
constexpr int tile_px = Crop::side * magnification;

constexpr std::uint32_t grey(std::uint32_t level) {
    return 0xFF000000U | level * 0x010101U;
}

}  // namespace

Picture clip_frame(const Film& film, std::size_t frame) {
    const auto count = static_cast<int>(film.cameras().size());
    const glm::ivec2 tiles(std::min(count, most_across), divide_up(count, most_across));
    Picture picture{tiles * (tile_px + gap_px) + gap_px};
    picture.pixels.assign(static_cast<std::size_t>(picture.size.x) * picture.size.y, grey(0));
    for (int place = 0; place < count; ++place) {
        const Crop* crop = film.at(frame, film.cameras()[static_cast<std::size_t>(place)]);
        const glm::ivec2 corner = glm::ivec2(place % most_across, place / most_across) * (tile_px + gap_px) + gap_px;
        for (int y = 0; y < tile_px && crop != nullptr; ++y) {
            const std::uint8_t* from = row_of(crop->pixels.data(), Crop::side, y / magnification);
            std::uint32_t* to = row_of(picture.pixels.data(), picture.size.x, corner.y + y) + corner.x;
            for (int x = 0; x < tile_px; ++x) to[x] = grey(from[x / magnification]);
        }
    }
    return picture;
}

void export_clip(const Film& film, const Path& file, const Warn& tell, const std::function<void(double)>& meanwhile) {
    if (film.frames() == 0) throw Error("cannot write {}: the track has no pictures", file.string());
    VideoWriter writer(file, clip_frame(film, 0).size, Film::frame_rate);
    for (std::size_t frame = 0; frame < film.frames(); ++frame) {
        if (meanwhile) meanwhile(static_cast<double>(frame) / static_cast<double>(film.frames()));
        writer.write(clip_frame(film, frame));
    }
    commit_output(writer, file, Output::video, tell);
}

}  // namespace vs
