#include "engine/nodes/messages.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <cmath>
#include <cstring>
#include <random>

#include <glm/common.hpp>
#include <glm/gtc/packing.hpp>

#include "core/base/error.hpp"
#include "core/stages/spots.hpp"
#include "io/points/dots.hpp"

namespace vs::node {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "VN";
constexpr std::size_t longest_cause = 400, header_bytes = 4, checksum_bytes = 4;
constexpr float least_half = 1e-3F, largest_half = 65504;
constexpr float shortest_period_s = 1e-4F, longest_period_s = 3600;
constexpr double longest_time_s = 1e10;

void require(bool holds, const char* what) {
    if (!holds) throw Error("it has {}", what);
}

std::uint32_t checksum_of(std::string_view bytes) {
    return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string deflated(std::span<const std::uint8_t> bytes) {
    uLongf size = compressBound(bytes.size());
    std::string packed(size, '\0');
    if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, bytes.data(), bytes.size()) != Z_OK)
        throw std::bad_alloc();
    packed.resize(size);
    return packed;
}

void inflate_into(std::span<std::uint8_t> bytes, std::string_view packed) {
    uLongf size = bytes.size();
    const int code = uncompress(bytes.data(), &size, reinterpret_cast<const Bytef*>(packed.data()), packed.size());
    require(code == Z_OK && size == bytes.size(), "damaged pixels");
}

std::int64_t area_of(glm::ivec2 size) {
    return std::int64_t{size.x} * size.y;
}

bool is_size(glm::ivec2 size) {
    return std::min(size.x, size.y) >= 1 && std::max(size.x, size.y) <= max_picture_side &&
           area_of(size) <= most_pixels;
}

bool is_control(char letter) {
    return static_cast<unsigned char>(letter) < ' ' || letter == 0x7F;
}

// Each message has one layout(), which a Writer and a Reader both follow.

struct Writer {
    static constexpr bool reads = false;
    std::string bytes;

    template <class Value>
    void plain(Value& value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    void raw(std::string& text, std::size_t /*count*/) { bytes += text; }
};

struct Reader {
    static constexpr bool reads = true;
    std::string_view bytes;

    std::string_view take(std::size_t count) {
        require(count <= bytes.size(), "too few bytes");
        bytes.remove_prefix(count);
        return {bytes.data() - count, count};
    }
    template <class Value>
    void plain(Value& value) {
        std::memcpy(&value, take(sizeof value).data(), sizeof value);
        if constexpr (std::is_floating_point_v<Value>) require(std::isfinite(value), "a number that is not finite");
    }
    void raw(std::string& text, std::size_t count) { text = take(count); }
};

template <class... Values>
void plain(auto& io, Values&... values) {
    (io.plain(values), ...);
}

/// As the type `Sent`, from 0 to `most`.
template <class Sent, class Value>
void small(auto& io, Value& value, Value most) {
    auto sent = static_cast<Sent>(value);
    io.plain(sent);
    require(sent <= static_cast<Sent>(most), "a number beyond its range");
    value = static_cast<Value>(sent);
}

void flag(auto& io, bool& value) {
    small<std::uint8_t>(io, value, true);
}

void sides(auto& io, glm::ivec2& size) {
    small<std::uint16_t>(io, size.x, max_picture_side);
    small<std::uint16_t>(io, size.y, max_picture_side);
}

template <class Io>
void text(Io& io, std::string& bytes, std::size_t longest) {
    std::size_t count = bytes.size();
    small<std::uint32_t>(io, count, longest);
    io.raw(bytes, count);
}

template <class Item>
void counted(auto& io, std::vector<Item>& items, std::size_t most) {
    std::size_t count = items.size();
    small<std::uint16_t>(io, count, most);
    items.resize(count);
}

template <class Io>
void half(Io& io, float& value, float least) {
    std::uint16_t sent = Io::reads ? 0 : glm::packHalf1x16(value >= least ? std::min(value, largest_half) : least);
    io.plain(sent);
    value = glm::unpackHalf1x16(sent);
    require(std::isfinite(value) && (least > 0 ? value >= least / 2 : value >= least),
            "a spot with an impossible measure");
}

/// Sent as uu, vv and their correlation, so that no rounding can make it indefinite.
template <class Io>
void moments(Io& io, glm::vec3& value, float least) {
    constexpr float one = 32767, most_correlation = 0.999F;
    const float product = value.x * value.z;
    const float correlation = product > 0 ? value.y / std::sqrt(product) : 0;
    half(io, value.x, least);
    half(io, value.z, least);
    auto sent = static_cast<std::int16_t>(std::isfinite(correlation) ? one * std::clamp(correlation, -1.0F, 1.0F) : 0);
    io.plain(sent);
    value.y =
        std::clamp(static_cast<float>(sent) / one, -most_correlation, most_correlation) * std::sqrt(value.x * value.z);
}

/// Sent only while the camera sways.
void sway(auto& io, SeenSway& value) {
    constexpr double least_variance = 1e-18;
    bool sways = value.swing2 > 0;
    flag(io, sways);
    if (!sways) return;
    const auto within = [&](double& number, double least) {
        auto sent = static_cast<float>(number >= least ? std::min(number, 1.0) : least);
        io.plain(sent);
        require(sent >= static_cast<float>(least) && sent <= 1, "an impossible sway");
        number = sent;
    };
    for (int axis = 0; axis < 3; ++axis) within(value.turn[axis], -1);
    within(value.doubt2, least_variance);
    within(value.swing2, least_variance);
}

template <class Io>
void layout(Io& io, Spots& it) {
    if (!Io::reads) it.period_s = std::clamp(it.period_s, shortest_period_s, longest_period_s);
    plain(io, it.node, it.played_for, it.number, it.time_s, it.period_s, it.changed_share);
    sides(io, it.size);
    small<std::uint8_t>(io, it.blindness, Blindness::veiled);
    if (!Io::reads && !(std::abs(it.camera_utc_s) < longest_time_s)) it.camera_utc_s = 0;
    plain(io, it.camera_utc_s);
    require(is_size(it.size), "a picture that is empty or too large");
    require(std::max(std::abs(it.time_s), std::abs(it.camera_utc_s)) < longest_time_s &&
                it.period_s >= shortest_period_s && it.period_s <= longest_period_s,
            "an impossible time");
    require(it.changed_share >= 0 && it.changed_share <= 1, "an impossible share of changed pixels");
    counted(io, it.spots, max_blobs);
    for (Observation& spot : it.spots) {
        if (!Io::reads) spot.pixel = glm::clamp(spot.pixel, glm::vec2(-0.5F), glm::vec2(it.size) - 0.51F);
        plain(io, spot.pixel.x, spot.pixel.y);
        require(is_in_picture(spot.pixel, it.size), "a spot outside the picture");
        moments(io, spot.covariance, least_half);
        half(io, spot.radius_px, 0);
        half(io, spot.contrast, least_half);
        half(io, spot.shade, -largest_half);
        moments(io, spot.shape, 0);
        flag(io, spot.is_part);
    }
    sway(io, it.sway);
}

template <class Io>
void layout(Io& io, Answer& it) {
    plain(io, it.node, it.centre, it.called_s, it.answered_s, it.steered_by, it.rule, it.refused);
    require(std::max(std::abs(it.called_s), std::abs(it.answered_s)) < longest_time_s, "an impossible time");
    flag(io, it.plays_file);
    if (!Io::reads) it.cause.resize(std::min(it.cause.size(), longest_cause));
    text(io, it.cause, longest_cause);
    std::ranges::replace_if(it.cause, is_control, ' ');
}

void layout(auto& io, Thumbnail& it) {
    constexpr std::size_t most_bytes = std::size_t{64} << 10U;
    plain(io, it.node);
    text(io, it.jpeg, most_bytes);
}

template <class Io>
void layout(Io& io, Crops& it) {
    constexpr int largest_step = 8, reach = max_picture_side + largest_step * Crop::side;
    plain(io, it.node, it.centre);
    counted(io, it.crops, most_crops);
    for (Crop& crop : it.crops) {
        plain(io, crop.id, crop.corner.x, crop.corner.y, crop.low, crop.high);
        small<std::uint8_t>(io, crop.step, largest_step);
        require(crop.step >= 1 && std::min(crop.corner.x, crop.corner.y) >= -reach &&
                    std::max(crop.corner.x, crop.corner.y) <= reach,
                "a crop outside the picture");
        std::string packed = Io::reads ? "" : deflated(crop.pixels);
        text(io, packed, 2 * crop.pixels.size());
        if (Io::reads) inflate_into(crop.pixels, packed);
    }
}

void layout(auto& io, End& it) {
    plain(io, it.node);
    flag(io, it.is_orderly);
}

void layout(auto& io, Call& it) {
    plain(io, it.centre, it.called_s);
    flag(io, it.wants_thumbnail);
    flag(io, it.has_begun);
    plain(io, it.run_s);
    require(std::max(std::abs(it.called_s), std::abs(it.run_s)) < longest_time_s, "an impossible time");
}

void layout(auto& io, Rule& it) {
    plain(io, it.centre);
    small<std::uint8_t>(io, it.model, MotionModel::none);
    plain(io, it.threshold, it.sigmas);
    require(
        (it.threshold == automatic || (it.threshold >= 0 && it.threshold <= 255)) && it.sigmas >= 1 && it.sigmas <= 20,
        "a threshold beyond its range");
    flag(io, it.is_enabled);
    plain(io, it.focal);
    require(it.focal == 0 || (it.focal >= Rule::least_focal && it.focal <= Rule::most_focal), "an impossible lens");
    flag(io, it.is_fisheye);
    sides(io, it.mask_size);
    text(io, it.mask_bits, most_message_bytes);
    require(is_size(it.mask_size) || (it.mask_size == glm::ivec2(0) && it.mask_bits.empty()),
            "a mask that is empty or too large");
}

void layout(auto& io, Orders& it) {
    plain(io, it.centre);
    counted(io, it.orders, most_crops);
    for (Orders::Order& order : it.orders)
        plain(io, order.ticket, order.node, order.number, order.pixel.x, order.pixel.y);
}

template <std::size_t index = 0>
Message blank_of(std::size_t kind) {
    if constexpr (index < std::variant_size_v<Message>) {
        return kind == index + 1 ? Message(std::in_place_index<index>) : blank_of<index + 1>(kind);
    } else {
        throw Error("it is of an unknown kind");
    }
}

std::string topic_of(std::string_view camera, const char* way) {
    std::string name;
    for (const char letter : camera) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool is_plain =
            (byte < 0x80 && std::isalnum(byte) != 0) || letter == '-' || letter == '_' || letter == '.';
        name += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
    }
    return fmt::format("nodes/{}/{}", name, way);
}

}  // namespace

Id new_id() {
    return std::max<Id>(std::random_device()(), 1);
}

void Rule::set_mask(const MaskPicture& mask) {
    constexpr std::size_t rest_bytes = 64;
    if (!is_size(mask.size)) throw Error("its mask has more than {} pixels", most_pixels);
    std::vector<std::uint8_t> bits((mask.pixels.size() + 7) / 8);
    for (std::size_t at = 0; at < mask.pixels.size(); ++at) bits[at / 8] |= mask.pixels[at] != 0 ? 1U << at % 8 : 0;
    std::string packed = deflated(bits);
    if (packed.size() + rest_bytes > most_message_bytes) throw Error("its mask has too much detail");
    mask_size = mask.size;
    mask_bits = std::move(packed);
}

std::shared_ptr<const MaskPicture> Rule::mask() const {
    const auto count = static_cast<std::size_t>(area_of(mask_size));
    if (count == 0) return nullptr;
    std::vector<std::uint8_t> bits((count + 7) / 8);
    inflate_into(bits, mask_bits);
    auto mask = std::make_shared<MaskPicture>(MaskPicture{mask_size, std::vector<std::uint8_t>(count)});
    for (std::size_t at = 0; at < count; ++at) mask->pixels[at] = (bits[at / 8] >> at % 8 & 1U) != 0 ? 255 : 0;
    return mask;
}

std::uint32_t Rule::digest() const {
    Rule copy = *this;
    Writer writer;
    layout(writer, copy);
    return std::max(checksum_of(std::string_view(writer.bytes).substr(sizeof centre)), 1U);
}

std::string encode(Message message) {
    Writer writer{std::string(magic) + static_cast<char>(version) + static_cast<char>(message.index() + 1)};
    std::visit([&](auto& one) { layout(writer, one); }, message);
    std::uint32_t checksum = checksum_of(writer.bytes);
    writer.plain(checksum);
    return std::move(writer.bytes);
}

Message decode(std::string_view bytes) {
    if (bytes.size() > most_message_bytes) throw Error("it is longer than {} bytes", most_message_bytes);
    if (bytes.size() < header_bytes + checksum_bytes || !bytes.starts_with(magic))
        throw Error("it is none of voxelscope's");
    if (const auto its = static_cast<std::uint8_t>(bytes[2]); its != version)
        throw Error("it has version {}, and this program has version {}", its, version);
    const std::string_view checked = bytes.substr(0, bytes.size() - checksum_bytes);
    std::uint32_t checksum = 0;
    Reader{bytes.substr(checked.size())}.plain(checksum);
    if (checksum != checksum_of(checked)) throw Error("it is damaged");

    Message message = blank_of(static_cast<std::uint8_t>(bytes[3]));
    Reader reader{checked.substr(header_bytes)};
    std::visit([&](auto& one) { layout(reader, one); }, message);
    require(reader.bytes.empty(), "too many bytes");
    Id sender = 0;
    Reader{checked.substr(header_bytes)}.plain(sender);
    require(sender != 0, "no sender");
    return message;
}

std::string topic_from(std::string_view camera) {
    return topic_of(camera, "up");
}

std::string topic_to(std::string_view camera) {
    return topic_of(camera, "down");
}

}  // namespace vs::node
