#include <deque>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "bench/cases/ranging.hpp"
#include "core/stages/fusion.hpp"
#include "engine/stages/fuser.hpp"
#include "tests/support/scenes/scenes.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

using Fields = std::vector<std::pair<const char*, Scalar>>;

void set_field(Cloud& cloud, std::size_t index, const CloudField& field, double value) {
    auto* at = const_cast<std::uint8_t*>(cloud.point(index)) + field.slot.offset;
    if (field.slot.type == Scalar::i32) return store_as(at, static_cast<std::int32_t>(value));
    if (field.slot.type == Scalar::u16) return store_as(at, static_cast<std::uint16_t>(value));
    store_scalar(at, field.slot.type, value);
}

/// Packed, so that most fields are not aligned. Positions are within 50, and other values whole numbers to 255.
Cloud random_cloud(const Fields& fields, std::uint32_t count, Random& random) {
    Cloud cloud{.count = count};
    for (const auto& [name, type] : fields) cloud.layout.add(name, type);
    cloud.bytes.resize(count * static_cast<std::size_t>(cloud.layout.stride));
    for (std::size_t index = 0; index < count; ++index) {
        for (const CloudField& field : cloud.layout.fields)
            set_field(cloud, index, field, field.name.size() == 1 ? random.between(-50, 50) : random.below(256));
    }
    return cloud;
}

glm::dvec3 vector_of(const Cloud& cloud, std::size_t index, const std::string& prefix = "") {
    const auto part = [&](const char* axis) { return cloud.value(index, *cloud.layout.find(prefix + axis)); };
    return {part("x"), part("y"), part("z")};
}

class Fusion : public OnEachBackend {
protected:
    PlacedCloud& add(Cloud cloud, const Pose& pose = {}) {
        const Cloud& kept = clouds.emplace_back(std::move(cloud));
        layouts.push_back(&kept.layout);
        const char* data = send_to<char>(backend(), kept.bytes, stores_.emplace_back());
        return placed.emplace_back(
            PlacedCloud{&kept.layout, reinterpret_cast<const std::uint8_t*>(data), kept.count, pose});
    }
    Cloud fuse(const std::vector<std::string>& names, const Box& crop = {}) {
        const CloudLayout layout = fused_layout(names, layouts);
        Fuser fuser(backend());
        fuser.fuse(placed, layout, crop, glm::dvec3(0));
        ends.assign(fuser.ends().begin(), fuser.ends().end());
        return fuser.download(layout);
    }

    const Fields floats{{"x", Scalar::f32}, {"y", Scalar::f32}, {"z", Scalar::f32}};
    Random random{1};
    std::deque<Cloud> clouds;
    std::vector<const CloudLayout*> layouts;
    std::vector<PlacedCloud> placed;
    std::vector<std::uint32_t> ends;

private:
    std::deque<Buffer> stores_;
};

TEST_P(Fusion, EqualsAPlainLoopOverCloudsOfDifferentLayouts) {
    const std::vector<Fields> kinds{
        {{"ring", Scalar::u16}, {"x", Scalar::f32}, {"y", Scalar::f32}, {"z", Scalar::f32}, {"stamp", Scalar::f64}},
        {{"intensity", Scalar::u8}, {"z", Scalar::f64}, {"y", Scalar::f64}, {"x", Scalar::f64}, {"ring", Scalar::u16}},
        {{"x", Scalar::f32}, {"y", Scalar::f32}, {"z", Scalar::f32}, {"intensity", Scalar::f32}}};
    for (const std::uint32_t count : {70001U, 0U, 1U, 1024U, 1025U, 33000U, 31U}) {
        Cloud cloud = random_cloud(kinds[clouds.size() % 3], count, random);
        for (std::size_t index = 5; index < count; index += 7)
            set_field(cloud, index, *cloud.layout.find(index % 2 == 0 ? "x" : "z"), index % 3 == 0 ? INFINITY : NAN);
        add(std::move(cloud), {random.in_cube(5), rotation_of({random.between(0, 360), random.between(-90, 90), 10})});
    }
    placed[0].most = 40000;
    placed[4].most = 2000;
    const Box crop{{-40, -45, -30}, {35, 50, 60}};
    const Cloud fused = fuse({"intensity", "ring", "source", "stamp"}, crop);

    std::size_t next = 0;
    for (std::size_t number = 0; number < clouds.size(); ++number) {
        const Cloud& cloud = clouds[number];
        const std::uint64_t samples = std::min(cloud.count, placed[number].most);
        for (std::uint64_t sample = 0; sample < samples; ++sample) {
            const std::size_t index = sample * cloud.count / samples;
            const Pose& pose = placed[number].pose;
            const glm::dvec3 world = glm::transpose(pose.camera_from_world) * vector_of(cloud, index) + pose.position;
            if (!crop.contains(world)) continue;
            ASSERT_LT(next, fused.count);
            ASSERT_LT(glm::distance(vector_of(fused, next), world), 1e-9) << "cloud " << number << ", point " << index;
            ASSERT_EQ(fused.value(next, *fused.layout.find("source")), number);
            for (const char* name : {"intensity", "ring", "stamp"}) {
                const CloudField* own = cloud.layout.find(name);
                ASSERT_EQ(fused.value(next, *fused.layout.find(name)), own != nullptr ? cloud.value(index, *own) : 0)
                    << name;
            }
            ++next;
        }
        EXPECT_EQ(ends[number], next);
    }
    EXPECT_EQ(fused.count, next);
    EXPECT_GT(next, 20000U);
    EXPECT_EQ(fuse({"intensity", "ring", "source", "stamp"}, crop).bytes, fused.bytes);
}

TEST_P(Fusion, FieldsArriveFromAnyOrderAndTheRestIsZero) {
    const Fields known{{"a1", Scalar::u8},  {"a2", Scalar::u8},  {"a3", Scalar::u8},  {"b1", Scalar::u16},
                       {"b2", Scalar::u16}, {"c1", Scalar::i32}, {"c2", Scalar::f32}, {"d1", Scalar::f64}};
    std::vector<std::string> names;
    for (const auto& field : known) names.emplace_back(field.first);
    for (int number = 0; number < 60; ++number) {
        Fields fields;
        for (const char* axis : {"x", "y", "z"})
            fields.emplace_back(axis,
                                std::array{Scalar::u8, Scalar::f32, Scalar::f64}[number == 1 ? 0 : random.below(3)]);
        for (const auto& field : known) {
            if (number == 0 || (number > 1 && random.below(4) != 0)) fields.push_back(field);
        }
        for (int swaps = number % 6; swaps > 0; --swaps)
            std::swap(fields.front(), fields[random.below(std::ssize(fields))]);
        add(random_cloud(fields, 1 + random.below(40), random));
    }
    const Cloud fused = fuse(names);
    Cloud expected{fused.layout, fused.count, std::string(fused.bytes.size(), '\0')};
    std::size_t next = 0;
    for (const Cloud& cloud : clouds) {
        for (std::size_t index = 0; index < cloud.count; ++index, ++next) {
            ASSERT_LT(next, fused.count);
            for (const CloudField& field : fused.layout.fields) {
                if (const CloudField* own = cloud.layout.find(field.name))
                    set_field(expected, next, field, cloud.value(index, *own));
            }
        }
    }
    EXPECT_EQ(fused.count, next);
    EXPECT_TRUE(fused.bytes == expected.bytes);
}

TEST_P(Fusion, MapCoordinatesKeepTheirMillimetres) {
    Cloud cloud = random_cloud({{"x", Scalar::i32}, {"y", Scalar::i32}, {"z", Scalar::i32}}, 1, random);
    cloud.layout.scale = glm::dvec3(0.001);
    cloud.layout.offset = {600000, 7000000, 0};
    for (const CloudField& field : cloud.layout.fields) set_field(cloud, 0, field, 123456789);
    add(cloud, {{0.001, 0.002, 0.003}});
    EXPECT_LT(glm::distance(vector_of(fuse({}), 0), glm::dvec3(723456.790, 7123456.791, 123456.792)), 1e-7);
}

TEST_P(Fusion, NormalsTurnWithTheCloud) {
    Fields fields = floats;
    for (const char* name : {"normal_x", "normal_y", "normal_z"}) fields.emplace_back(name, Scalar::f64);
    const Pose pose{{9, 9, 9}, rotation_of({30, 20, 10})};
    add(random_cloud(fields, 40, random), pose);
    add(random_cloud(floats, 1, random));
    const Cloud fused = fuse({"normal"});
    EXPECT_LT(
        glm::distance(pose.camera_from_world * vector_of(fused, 39, "normal_"), vector_of(clouds[0], 39, "normal_")),
        1e-3);
    EXPECT_EQ(vector_of(fused, 40, "normal_"), glm::dvec3(0));
}

TEST_P(Fusion, TheFacesOfTheBoxBelongToItAndNothingIsAResult) {
    add(random_cloud(floats, 3000, random));
    const glm::dvec3 point = vector_of(clouds[0], 2500);
    EXPECT_EQ(fuse({}, {point, point}).count, 1U);
    EXPECT_EQ(fuse({}, {point + 200.0, point + 300.0}).count, 0U);
    EXPECT_TRUE(has_text(error_of([&] { fuse({"ring"}); }), "no cloud has the field \"ring\""));
}

TEST_P(Fusion, PointsAreCountedIntoTheirVoxelsAndPaintedInOrder) {
    const std::vector<ViewPoint> points{{0.1F, 0.1F, 0.1F, 1}, {0.4F, 0.2F, 0.3F, 2}, {-4.9F, 2.9F, -2.4F, 3},
                                        {5, 0, 0, 4},          {0, -3.1F, 0, 5},      {NAN, 0, 0, 6}};
    Buffer store;
    const std::span sent(send_to<ViewPoint>(backend(), points, store), points.size());
    const VolumeStore volume(backend(), {20, 12, 10});
    backend().fusion().deposit(sent, 2, volume.volume());
    Dense expected({20, 12, 10});
    expected.at({10, 6, 5}) = 2;
    expected.at({0, 11, 0}) = 1;
    EXPECT_EQ(read_volume(backend(), volume.volume()).values, expected.values);

    bench::HostCanvases canvases(backend(), std::array{TexelFormat::words4}, {4, 2});
    backend().fusion().paint_points(sent, canvases[0]);
    EXPECT_EQ(std::memcmp(static_cast<const void*>(canvases.read()[0].data()), points.data(), sent.size_bytes()), 0);
}

VS_ON_EACH_BACKEND(Fusion);

}  // namespace
}  // namespace vs::test
