#include "bench/cases/ranging.hpp"

#include <algorithm>
#include <deque>
#include <random>

#include <glm/matrix.hpp>

#include "bench/baseline/ranging.hpp"
#include "bench/timing.hpp"
#include "core/backend/storage.hpp"
#include "core/base/error.hpp"
#include "core/stages/depth.hpp"
#include "core/stages/paint.hpp"
#include "core/stages/terrain.hpp"
#include "engine/stages/fuser.hpp"

namespace vs::bench {
namespace {

/// Memory of the backend's that lasts as long as a case.
class Arena {
public:
    explicit Arena(Backend& backend) : backend_(backend) {}

    template <class Item>
    Item* room(int count) {
        return buffers_.emplace_back(backend_.allocate(static_cast<std::size_t>(count) * sizeof(Item))).as<Item>();
    }
    template <class Item>
    const Item* copy(const std::vector<Item>& items) {
        return send_to<Item>(backend_, items, buffers_.emplace_back());
    }
    /// Once the backend has finished all that it was given.
    std::unique_ptr<RangingBaseline> baseline() {
        download(backend_, buffers_.back().as<std::uint8_t>(), 1);
        return backend_.uuid() ? make_cuda_ranging_baseline() : make_cpu_ranging_baseline();
    }

private:
    Backend& backend_;
    std::deque<Buffer> buffers_;
};

template <class Work>
double time_on(Backend& backend, const Work& work) {
    return median_ms([&] {
        {
            const StageScope scope(backend, Stage::paint);
            work();
        }
        return backend.elapsed_ms(Stage::paint, Stage::paint);
    });
}

/// Rounding may put a few values in 100,000 on the other side of a threshold or an edge.
template <class Agree>
void verify_nearly_all(std::size_t count, const char* what, const Agree& agree) {
    std::size_t wrong = 0;
    for (std::size_t index = 0; index < count; ++index) wrong += agree(index) ? 0 : 1;
    if (wrong > 1 + count / 20000) throw Error("{} of {} {} differ from the baseline's", wrong, count, what);
}

/// A slanted wall with noise and dropouts. A third of it has moved since the frame before.
DepthWork film_wall(Arena& arena, glm::ivec2 size, std::minstd_rand& random) {
    const int count = size.x * size.y;
    std::vector<std::uint8_t> rgb;
    std::vector<std::uint16_t> millimetres;
    std::vector<float> previous;
    for (int at = 0; at < count; ++at) {
        const int x = at % size.x;
        const int y = at / size.x;
        const auto noisy = [&] { return random() % 20 == 0 ? 0 : 1500 + x + 2 * y + static_cast<int>(random() % 40); };
        for (int part = 0; part < 3; ++part) rgb.push_back(static_cast<std::uint8_t>(random()));
        millimetres.push_back(static_cast<std::uint16_t>(noisy()));
        const auto before = static_cast<float>(noisy());
        previous.push_back(before * ((x / 40 + y / 30) % 3 == 0 ? 0.0012F : 0.001F));
    }
    return {size,
            arena.copy(rgb),
            arena.copy(millimetres),
            arena.copy(previous),
            {.patch = 5, .threshold_m = 0.05, .blend = 0.6},
            arena.room<std::uint32_t>(count),
            arena.room<float>(count),
            arena.room<float>(count)};
}

CloudLayout layout_of(std::size_t stride, std::initializer_list<std::pair<const char*, Scalar>> fields) {
    CloudLayout layout;
    for (const char* axis : {"x", "y", "z"}) layout.add(axis, Scalar::f32);
    for (const auto& [name, type] : fields) layout.add(name, type);
    for (const char* name : {"red", "green", "blue"}) layout.add(name, Scalar::u8);
    layout.stride = static_cast<int>(stride);
    return layout;
}

/// One in twenty has no return.
std::vector<LidarPoint> sweep(int count, std::uint32_t first_id, std::minstd_rand& random) {
    std::uniform_real_distribution<float> around(-60, 60);
    std::vector<LidarPoint> points(static_cast<std::size_t>(count));
    for (LidarPoint& point : points) {
        const auto byte = [&] { return static_cast<std::uint8_t>(random()); };
        point = {around(random), around(random), around(random) / 10, first_id++, around(random), byte(),
                 byte(),         byte()};
        if (random() % 20 == 0) point.y = NAN;
    }
    return points;
}

/// Hills and blocks of buildings, seen aslant so that walls hide ground, with holes of no-data.
std::vector<glm::vec3> project_town(int side) {
    std::vector<glm::vec3> vertices;
    std::minstd_rand random(3);
    for (int at = 0; at < square(side); ++at) {
        const glm::ivec2 cell(at % side, at / side);
        const glm::vec2 place = cell;
        const float ground = 30 * std::sin(place.x / 97) * std::cos(place.y / 131);
        const float height =
            ground + (cell.x % 48 < 20 && cell.y % 40 < 16 ? 14.0F : 0.0F) + static_cast<float>(random() % 100) / 250;
        const bool is_missing = (cell.x / 7 + 5 * (cell.y / 5)) % 61 == 0;
        vertices.emplace_back(0.988F * place.x + 0.011F * place.y + 0.08F * height,
                              0.991F * place.y - 0.004F * place.x + 0.29F * height, is_missing ? NAN : height);
    }
    return vertices;
}

}  // namespace

HostCanvases::HostCanvases(Backend& backend, std::span<const TexelFormat> formats, glm::ivec2 size)
    : backend_(backend) {
    SurfaceSet set{{TexelFormat::half, {1, 1, 1}, true, &unused_[0]},
                   {TexelFormat::half, {1, 1, 1}, true, &unused_[1]}};
    for (const TexelFormat format : formats) {
        texels_.emplace_back(Raster{nullptr, size}.count() * texel_bytes(format) / sizeof(std::uint32_t));
        set.extras.push_back({format, {size, 1}, false, texels_.back().data()});
    }
    surfaces_ = backend.paint().attach(set);
    const std::span<const Canvas> opened = backend.paint().open_extras(*surfaces_, {});
    canvases_.assign(opened.begin(), opened.end());
}

const std::vector<std::vector<std::uint32_t>>& HostCanvases::read() {
    backend_.paint().write(*surfaces_, VolumeStore(backend_, {1, 1, 1}).volume(), {}, {});
    return texels_;
}

Result measure_depth(Backend& backend, const Scale& scale) {
    const glm::ivec2 size(std::min(scale.picture.x, 1280), std::min(scale.picture.y, 720));
    const int count = size.x * size.y;
    std::vector<TexelFormat> formats;
    for (int camera = 0; camera < scale.cameras; ++camera)
        formats.insert(formats.end(), {TexelFormat::rgba8, TexelFormat::float32});
    HostCanvases canvases(backend, formats, size);
    Arena arena(backend);
    std::minstd_rand random(1);
    std::vector<DepthWork> cameras;
    std::vector<RgbdJob> jobs;
    for (std::size_t image = 0; image < formats.size(); image += 2) {
        const DepthWork& work = cameras.emplace_back(film_wall(arena, size, random));
        jobs.push_back({{work.rgb, 3 * size.x, size, 3},
                        {},
                        {reinterpret_cast<const std::uint8_t*>(work.millimetres), 2 * size.x, size, 1, 2},
                        {0.001F},
                        work.previous,
                        arena.room<float>(count),
                        canvases[image],
                        canvases[image + 1]});
    }
    Result result{.ms = time_on(backend, [&] { backend.depth().convert(jobs, cameras[0].filter); }),
                  .baseline_ms = arena.baseline()->depth(cameras)};

    const auto& images = canvases.read();
    for (std::size_t camera = 0; camera < cameras.size(); ++camera) {
        if (images[2 * camera] != download(backend, cameras[camera].rgba, count))
            throw Error("the colours of camera {} differ from the baseline's", camera);
        const std::vector<float> expected = download(backend, cameras[camera].filtered, count);
        const std::vector<float> kept = download(backend, jobs[camera].metres, count);
        verify_nearly_all(expected.size(), "depths", [&](std::size_t at) {
            return std::abs(kept[at] - expected[at]) < 1e-5F && float_of(images[2 * camera + 1][at]) == kept[at];
        });
    }
    return result;
}

Result measure_fusion(Backend& backend, const Scale& scale) {
    static_assert(sizeof(LidarPoint) == 32 && sizeof(KeptPoint) == 24);
    constexpr int cloud_count = 8;
    const int count = std::min(scale.picture.x * scale.picture.y, 260'000);
    const CloudLayout from = layout_of(sizeof(LidarPoint), {{"id", Scalar::u32}, {"intensity", Scalar::f32}});
    const CloudLayout to = layout_of(sizeof(KeptPoint), {{"intensity", Scalar::f32}, {"id", Scalar::u32}});
    const Box crop{{-60, -60, -10}, {60, 60, 12}};
    Arena arena(backend);
    auto* moved = arena.room<LidarPoint>(count);
    auto* kept = arena.room<KeptPoint>(cloud_count * count);
    auto* kept_count = arena.room<std::uint32_t>(1);
    std::minstd_rand random(2);
    std::vector<FusionWork> work;
    std::vector<PlacedCloud> clouds;
    for (int cloud = 0; cloud < cloud_count; ++cloud) {
        const Pose pose{{cloud - 4, 0.5 * cloud, 2}, rotation_of({45.0 * cloud, 88, 0})};
        const LidarPoint* points = arena.copy(sweep(count, static_cast<std::uint32_t>(cloud * count), random));
        work.push_back(
            {points, count, glm::transpose(pose.camera_from_world), pose.position, crop, moved, kept, kept_count});
        clouds.push_back(
            {&from, reinterpret_cast<const std::uint8_t*>(points), static_cast<std::uint32_t>(count), pose});
    }
    Fuser fuser(backend);
    Result result{.ms = time_on(backend, [&] { fuser.start(clouds, to, crop, glm::dvec3(0)); }),
                  .baseline_ms = arena.baseline()->fusion(work)};

    fuser.finish();
    const auto expected_count = static_cast<int>(download(backend, kept_count, 1)[0]);
    if (static_cast<int>(fuser.count()) != expected_count || expected_count < cloud_count * count / 2)
        throw Error("{} points are kept, and {} by the baseline", fuser.count(), expected_count);
    std::vector<KeptPoint> expected = download(backend, kept, expected_count);
    std::ranges::sort(expected, {}, &KeptPoint::id);
    const auto agree = [](const KeptPoint& a, const KeptPoint& b) {
        return sum_abs({a.x - b.x, a.y - b.y, a.z - b.z}) < 1e-4F && a.intensity == b.intensity && a.id == b.id &&
               a.red == b.red && a.green == b.green && a.blue == b.blue && a.unused == 0;
    };
    if (!std::ranges::equal(download(backend, fuser.points<KeptPoint>().data(), expected_count), expected, agree))
        throw Error("the points differ from the baseline's, or are out of order");
    return result;
}

Result measure_terrain(Backend& backend, const Scale& scale) {
    const int side = std::min(scale.picture.y, 4096);
    Arena arena(backend);
    const TerrainWork work{arena.copy(project_town(side)), side, arena.room<float>(square(side))};
    const Raster raster{arena.room<float>(square(side)), {side, side}};
    Result result{.ms = time_on(backend,
                                [&] {
                                    backend.terrain().rasterise({work.vertices, raster.size}, raster);
                                }),
                  .baseline_ms = arena.baseline()->terrain(work)};

    const std::vector<float> expected = download(backend, work.heights, square(side));
    const std::vector<float> found = download(backend, raster.values, square(side));
    verify_nearly_all(found.size(), "heights", [&](std::size_t at) {
        return std::isinf(expected[at]) ? std::isnan(found[at]) : std::abs(found[at] - expected[at]) < 0.01F;
    });
    return result;
}

}  // namespace vs::bench
