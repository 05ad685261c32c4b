#include "io/video/display_matrix.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "io/video/ffmpeg.hpp"

namespace vs {
namespace {

constexpr const char* rotation_tag = "DISPLAY_MATRIX";

}  // namespace

std::optional<DisplayMatrix> display_matrix(const AVStream& stream, const AVFrame* frame) {
    const AVFrameSideData* own =
        frame != nullptr ? av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX) : nullptr;
    std::size_t bytes = own != nullptr ? own->size : 0;
    const std::uint8_t* data =
        own != nullptr ? own->data : av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, &bytes);
    DisplayMatrix matrix{};
    if (data == nullptr || bytes < sizeof matrix) return std::nullopt;
    std::memcpy(matrix.data(), data, sizeof matrix);
    return matrix;
}

void set_display_matrix(AVStream& stream, const DisplayMatrix& matrix) {
    std::uint8_t* data = av_stream_new_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, sizeof matrix);
    if (data == nullptr) throw std::bad_alloc();
    std::memcpy(data, matrix.data(), sizeof matrix);
}

void tag_rotation(AVStream& stream) {
    const std::optional<DisplayMatrix> matrix = display_matrix(stream);
    if (!matrix) return;
    if (av_dict_set(&stream.metadata, rotation_tag, fmt::format("{}", fmt::join(*matrix, " ")).c_str(), 0) < 0)
        throw std::bad_alloc();
}

void read_rotation_tag(AVStream& stream) {
    const AVDictionaryEntry* tag = av_dict_get(stream.metadata, rotation_tag, nullptr, 0);
    if (tag == nullptr || display_matrix(stream)) return;
    const std::vector<std::string_view> words = split(tag->value, " ");
    DisplayMatrix matrix{};
    if (words.size() != matrix.size()) return;
    for (std::size_t index = 0; index < matrix.size(); ++index)
        matrix[index] = static_cast<std::int32_t>(std::clamp(number_in(words[index]).value_or(0), -2e9, 2e9));
    set_display_matrix(stream, matrix);
}

}  // namespace vs
