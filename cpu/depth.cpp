// One task takes rows of a picture. The patch is summed along the rows first, and then down the columns.
#include <algorithm>
#include <array>
#include <vector>

#include "core/pictures/frame.hpp"
#include "core/stages/depth.hpp"
#include "cpu/parallel.hpp"
#include "cpu/stages.hpp"

namespace vs::cpu {
namespace {

/// `padded` has room for the row and `reach` more on each side, where it holds zeros.
VS_VECTORISED void sum_along_row(const RgbdJob& given, int y, int reach, float threshold, float* padded, float* sums) {
    const RgbdJob job = given;  // a copy, which the stores below cannot alias
    const int width = job.depth.size.x;
    for (int x = 0; x < width; ++x)
        padded[x + reach] = excess_change(job.measured(x, y), job.previous[job.index(x, y)], threshold);
    std::fill_n(sums, width, 0.0F);
    for (int step = 0; step <= 2 * reach; ++step) {
        for (int x = 0; x < width; ++x) sums[x] += padded[x + step];
    }
}

/// `row` holds each patch's excess, and then the depth.
VS_VECTORISED void finish_row(const RgbdJob& given, int y, float blend, float* row) {
    const RgbdJob job = given;
    const int width = job.depth.size.x;
    if (blend > 0) {
        for (int x = 0; x < width; ++x)
            row[x] = filtered_depth(job.measured(x, y), job.previous[job.index(x, y)], row[x], blend);
    } else {
        for (int x = 0; x < width; ++x) row[x] = job.measured(x, y);
    }
    if (job.metres != nullptr) std::copy_n(row, width, row_of(job.metres, width, y));
    if (job.depth_image.exists()) {
        auto* texels = row_of(static_cast<std::uint32_t*>(job.depth_image.host), width, y);
        for (int x = 0; x < width; ++x) texels[x] = job.depth_texel(row[x]);
    }
    if (job.colour_image.exists()) {
        auto* texels = row_of(static_cast<std::uint32_t*>(job.colour_image.host), width, y);
        for (int x = 0; x < width; ++x) texels[x] = job.colour_at(x, y);
    }
}

class CpuDepth final : public DepthKernels {
public:
    void convert(std::span<const RgbdJob> jobs, const DepthFilter& filter) override {
        for (const RgbdJob& job : jobs) convert_one(job, filter);
    }

    void survey(const SurveyJob& job) override {
        for_each_index(job.lens.size.y, 8, [&](int y) {
            const SurveyJob own = job;
            for (int x = 0; x < own.lens.size.x; ++x) survey_pixel(own, x, y);
        });
    }

private:
    void convert_one(const RgbdJob& job, const DepthFilter& filter) {
        const glm::ivec2 size = job.depth.size;
        const int reach = filter.patch / 2;
        const float blend = job.previous != nullptr ? static_cast<float>(filter.blend) : 0;
        if (blend > 0) {
            row_sums_.resize(static_cast<std::size_t>(size.x) * static_cast<std::size_t>(size.y));
            run_ranges(size.y, 16, [&](int begin, int end) {
                std::array<float, max_picture_side + max_depth_patch> padded{};
                for (int y = begin; y < end; ++y) {
                    sum_along_row(job, y, reach, static_cast<float>(filter.threshold_m), padded.data(),
                                  row_of(row_sums_.data(), size.x, y));
                }
            });
        }
        for_each_index(size.y, 16, [&](int y) {
            std::array<float, max_picture_side> row;
            std::fill_n(row.begin(), size.x, 0.0F);
            for (int v = std::max(y - reach, 0); blend > 0 && v <= std::min(y + reach, size.y - 1); ++v) {
                const float* sums = row_of(row_sums_.data(), size.x, v);
                std::transform(sums, sums + size.x, row.begin(), row.begin(), std::plus());
            }
            finish_row(job, y, blend, row.data());
        });
    }

    std::vector<float> row_sums_;
};

}  // namespace

std::shared_ptr<DepthKernels> make_depth() {
    return std::make_shared<CpuDepth>();
}

}  // namespace vs::cpu
