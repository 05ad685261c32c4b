// The parts of nodes that need no network: their messages, the matching of clocks, and the steering.
#include <zlib.h>

#include <cstring>
#include <random>
#include <utility>

#include "core/base/error.hpp"
#include "core/stages/paint.hpp"
#include "engine/nodes/clock_match.hpp"
#include "engine/nodes/messages.hpp"
#include "engine/nodes/steering.hpp"
#include "io/points/dots.hpp"
#include "io/video/thumbnail.hpp"
#include "tests/support/places.hpp"
#include "tests/support/process.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

using namespace node;

/// One of each kind.
const std::vector<std::string>& documented() {
    static const std::vector<std::string> all = [] {
        std::vector<std::string> made;
        while (made.size() < std::variant_size_v<Message>) {
            Process writer({source_folder() / "tests/live/node_messages.py", std::to_string(made.size() + 1)});
            made.push_back(writer.finish().out);
        }
        return made;
    }();
    return all;
}

template <class Kind>
Kind documented_as() {
    return std::get<Kind>(decode(documented().at(Message(Kind()).index())));
}

std::string with_checksum(std::string bytes) {
    const std::size_t count = bytes.size() - 4;
    const auto checksum = static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), count));
    std::memcpy(&bytes[count], &checksum, 4);
    return bytes;
}

TEST(NodeMessages, TheyAreReadAndWrittenAsDocumented) {
    for (const std::string& bytes : documented()) EXPECT_EQ(encode(decode(bytes)), bytes) << int{bytes.at(3)};

    const auto frame = documented_as<Spots>();
    EXPECT_TRUE(frame.node == 11 && frame.played_for == 0 && frame.number == 7 && frame.time_s == 1234.5);
    EXPECT_TRUE(frame.period_s == 0.04F && frame.changed_share == 0.25F && frame.size == glm::ivec2(960, 540));
    EXPECT_TRUE(frame.blindness == Blindness::veiled && frame.camera_utc_s == 1.8e9);
    const Observation& spot = frame.spots.at(0);
    EXPECT_TRUE(spot.pixel == glm::vec2(10.5, 20.25) && spot.covariance == glm::vec3(1, 0, 4) && spot.is_part);
    EXPECT_TRUE(spot.radius_px == 1.5 && spot.contrast == 300 && spot.shade == -80 && spot.shape == glm::vec3(2, 0, 8));
    EXPECT_TRUE(frame.sway.turn == glm::dvec3(0.25, -0.5, 0) && frame.sway.doubt2 == 0.0625);
    EXPECT_EQ(frame.sway.swing2, 0.125);

    const auto answer = documented_as<Answer>();
    EXPECT_TRUE(answer.called_s == 1.5 && answer.answered_s == 99.5 && answer.steered_by == 22 && answer.rule == 5);
    EXPECT_TRUE(answer.refused == 3 && answer.plays_file && answer.cause == "no lens");
    const Crop crop = documented_as<Crops>().crops.at(0);
    EXPECT_TRUE(crop.id == 9 && crop.corner == glm::ivec2(-3, 40) && crop.step == 2 && crop.low == 10);
    EXPECT_TRUE(crop.high == 200 && crop.pixels[257] == 1);
    const auto call = documented_as<Call>();
    EXPECT_TRUE(call.called_s == 1.5 && !call.wants_thumbnail && call.has_begun && call.run_s == 60);
    const auto rule = documented_as<Rule>();
    EXPECT_TRUE(rule.model == MotionModel::difference && rule.threshold == 12 && rule.sigmas == 4);
    EXPECT_TRUE(rule.is_enabled && rule.focal == 0.75 && rule.is_fisheye);
    EXPECT_EQ(rule.mask()->pixels, (std::vector<std::uint8_t>{0, 255, 255, 0, 0, 0, 0, 0, 0, 255}));
    const Orders::Order order = documented_as<Orders>().orders.at(0);
    EXPECT_TRUE(order.ticket == 9 && order.node == 11 && order.number == 7 && order.pixel == spot.pixel);

    const FramePtr picture = decode_thumbnail(documented_as<Thumbnail>().jpeg, {101, 51});
    const std::uint32_t red = picture_texel(picture->planes, Palette(picture->planes, {101, 51}), 100, 50);
    EXPECT_TRUE((red & 0xFFU) > 240 && (red & 0xF0F000U) == 0) << std::hex << red;
    EXPECT_EQ(topic_from("a/+ #é"), "nodes/a%2F%2B%20%23%C3%A9/up");
}

TEST(NodeMessages, WhatIsDamagedCutTooLargeOrOfAnotherVersionIsRefused) {
    for (const std::string& bytes : documented()) {
        for (std::size_t at = 0; at < bytes.size(); ++at) {
            std::string flipped = bytes;
            flipped[at] = static_cast<char>(flipped[at] ^ (1 << at % 8));
            EXPECT_THROW(decode(flipped), Error);
            EXPECT_THROW(decode(bytes.substr(0, at)), Error);
            if (at < 8) continue;
            EXPECT_THROW(decode(with_checksum(bytes.substr(0, at))), Error);
        }
        EXPECT_TRUE(has_text(error_of([&] { decode(with_checksum(bytes + "x")); }), "too many bytes"));
    }
    const auto refusal = [](std::size_t at, const std::string& part) {
        return error_of([&] { decode(with_checksum(std::string(documented()[0]).replace(at, part.size(), part))); });
    };
    EXPECT_TRUE(has_text(refusal(2, "\2"), "it has version 2, and this program has version 1"));
    EXPECT_TRUE(has_text(refusal(3, "\11"), "unknown kind"));
    EXPECT_TRUE(has_text(refusal(22, "\xFF\x7F"), "not finite"));
    EXPECT_TRUE(has_text(refusal(32, "\xFF\x3F\xFF\x3F"), "too large"));
    EXPECT_TRUE(has_text(refusal(50, "\x7F"), "outside the picture"));
    EXPECT_TRUE(has_text(refusal(56, "\xBC"), "impossible measure"));
    EXPECT_TRUE(has_text(error_of([] { decode(std::string(most_message_bytes + 1, 'V')); }), "longer than"));
}

TEST(NodeMessages, WhateverPassesWithARightChecksumIsFitForUse) {
    std::mt19937 random(1);
    int passed = 0;
    for (int round = 0; round < 20'000; ++round) {
        std::string bytes = documented()[round % 2 == 0 ? 0 : random() % documented().size()];
        for (int change = 0; change <= round % 3; ++change)
            bytes[random() % bytes.size()] = static_cast<char>(random());
        Message message;
        if (error_of([&] { message = decode(with_checksum(bytes)); }) != "no error") continue;
        ++passed;
        ASSERT_NO_THROW(decode(encode(message)));
        const auto* frame = std::get_if<Spots>(&message);
        for (const Observation& spot : frame != nullptr ? frame->spots : std::vector<Observation>()) {
            ASSERT_TRUE(is_in_picture(spot.pixel, frame->size) && spot.contrast > 0 && spot.radius_px >= 0);
            ASSERT_GT(spot.covariance.x * spot.covariance.z, square(spot.covariance.y));
        }
    }
    EXPECT_GT(passed, 2000);
}

TEST(NodeMessages, SpotsKeepTheirPixelsAndThreeDigitsOfTheRestAndAnyCanBeSent) {
    Spots frame{.node = 1, .period_s = 0.04F, .size = {640, 480}};
    frame.spots = {{.pixel = {1.2345678F, 479.25F}, .covariance = {0.0123F, -0.01F, 0.345F}, .contrast = 1234.5F},
                   {.pixel = {-9, 999}, .covariance = {0, 5, NAN}, .radius_px = -1, .contrast = 1e9F, .shade = -1e9F}};
    const std::vector<Observation> spots = std::get<Spots>(decode(encode(frame))).spots;
    EXPECT_EQ(spots.at(0).pixel, frame.spots[0].pixel);
    for (int index = 0; index < 3; ++index)
        EXPECT_NEAR(spots[0].covariance[index] / frame.spots[0].covariance[index], 1, 1e-3);
    EXPECT_NEAR(spots[0].contrast, 1234.5, 1);
    EXPECT_TRUE(spots.at(1).contrast == 65504 && spots[1].shade == -65504 && spots[1].pixel.x == -0.5F);
}

TEST(NodeThumbnail, NoiseFitsItsRoomAndALargePictureIsRefused) {
    std::mt19937 random(1);
    std::vector<std::uint8_t> luma(std::size_t{1280} * 720);
    for (std::uint8_t& sample : luma) sample = static_cast<std::uint8_t>(random() % 200);
    const std::string jpeg = encode_thumbnail({{1280, 720}, 1, luma.data(), 1280}, 2000);
    EXPECT_LE(jpeg.size(), 2000U);
    EXPECT_NEAR(decode_thumbnail(jpeg, {1280, 720})->planes.luma[1280 * 360 + 640], 100, 15);

    const Scratch scratch;
    scratch.ffmpeg("-f lavfi -i color=red:800x600 -frames:v 1 -pix_fmt yuvj420p large.jpg");
    EXPECT_THROW(decode_thumbnail(scratch.get("large.jpg"), {800, 600}), Error);
    EXPECT_THROW(decode_thumbnail(jpeg.substr(0, 100), {1280, 720}), Error);
}

TEST(NodeClock, ItIsFoundThroughJitterLossAndDriftAndAgainAfterAJump) {
    std::mt19937 random(1);
    std::normal_distribution<double> jitter_s(0, 0.02);
    const auto delay_s = [&] { return 0.1 + jitter_s(random) + (random() % 10 == 0 ? 0.3 : 0); };
    ClockMatch clock;
    double ahead_s = 5000;
    const auto node_s = [&](double time_s) { return ahead_s + time_s * (1 + 100e-6); };
    EXPECT_FALSE(clock.centre_s(node_s(0)));
    double worst_s = 0, last_error_s = 0;
    for (int call = 0; call < 2400; ++call) {
        const double time_s = 0.5 * call;
        if (call == 1200) ahead_s -= 30;
        const double answered_s = time_s + delay_s();
        clock.add(time_s, node_s(answered_s), answered_s + delay_s());
        const double error_s = clock.centre_s(node_s(time_s)).value_or(INFINITY) - time_s;
        if (call % 1200 > 60) {
            worst_s = std::max(worst_s, std::abs(error_s));
            ASSERT_LE(std::abs(error_s - last_error_s), 0.0051);
        }
        last_error_s = error_s;
    }
    EXPECT_LT(worst_s, 0.01);
    EXPECT_NEAR(clock.round_trip_s(), 0.15, 0.02);
}

TEST(NodeClock, ACamerasLatencyIsTakenOffOnceAnotherBearsItOut) {
    Latencies latencies;
    FrameTimer right(latencies), wrong(latencies), mute(latencies);
    EXPECT_EQ(right.taken_s(10.2, 10), 10.2) << "its clock may be behind";
    latencies.claim(latencies.join(), 0.18);  // a local camera
    double last_s = 10.2;
    for (int frame = 1; frame <= 75; ++frame) {
        const double time_s = 10 + 0.04 * frame;
        const double taken_s = right.taken_s(time_s + 0.2, time_s);
        ASSERT_NEAR(taken_s - std::exchange(last_s, taken_s), 0.04, 0.0041);
    }
    EXPECT_NEAR(last_s, 13, 1e-9);
    EXPECT_NEAR(wrong.taken_s(13.2, 6), 13.02, 1e-9);
    EXPECT_NEAR(mute.taken_s(13.2, std::nullopt), 13.02, 1e-9);
    EXPECT_TRUE(right.believes_clock() && !wrong.believes_clock() && !mute.believes_clock());
}

TEST(NodeSteering, ARuleIsSentUntilItIsInForceAndGivesWayToALaterCentre) {
    Steering steering(22);
    std::vector<std::string> news;
    Answer answer{.node = 11};
    steering.want({.threshold = 8}, nullptr, true);
    EXPECT_FALSE(steering.due(std::nullopt, 0, news));
    const std::uint32_t digest = steering.due(answer, 1, news).value().digest();
    EXPECT_FALSE(steering.due(answer, 2, news));
    EXPECT_TRUE(steering.due(answer, 3.5, news)) << "the first may have been lost";
    answer = {.node = 11, .steered_by = 22, .rule = digest};
    EXPECT_FALSE(steering.due(answer, 10, news));

    answer = {.node = 11, .steered_by = 33, .rule = digest + 1};
    steering.want({.threshold = 8}, nullptr, true);
    EXPECT_FALSE(steering.due(answer, 20, news));
    EXPECT_TRUE(has_text(news.at(0), "of another run"));
    answer.steered_by = 0;
    EXPECT_TRUE(steering.due(answer, 30, news));
    answer.steered_by = 33;
    steering.want({.threshold = 9}, nullptr, true);
    EXPECT_EQ(steering.due(answer, 30.5, news).value().threshold, 9);

    std::mt19937 random(1);
    auto noise = std::make_shared<MaskPicture>(MaskPicture{{4000, 2200}, std::vector<std::uint8_t>(8'800'000)});
    for (std::uint8_t& pixel : noise->pixels) pixel = random() % 2;
    steering.want({.threshold = 10}, noise, true);
    EXPECT_FALSE(steering.due(answer, 40, news).value().mask());
    EXPECT_TRUE(has_text(news.back(), "too much detail"));
}

}  // namespace
}  // namespace vs::test
