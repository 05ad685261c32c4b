#include "tests/live/live_site.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <glm/geometric.hpp>

#include "engine/load_scene.hpp"
#include "engine/sources/open_source.hpp"

namespace vs::test {

Paths paths_by_utc(const std::string& csv, double epoch_s) {
    std::string shifted;
    std::istringstream lines(csv.substr(0, csv.rfind('\n') + 1));
    for (std::string line; std::getline(lines, line);) {
        const std::size_t last = line.rfind(',');
        std::tm utc{};
        const char* fraction = strptime(line.c_str() + last + 1, "%Y-%m-%dT%H:%M:%S", &utc);
        const std::size_t first = line.find(',');
        shifted += fraction == nullptr
                       ? "time"
                       : fmt::format("{:.4f}", static_cast<double>(timegm(&utc)) - epoch_s + std::stod(fraction));
        shifted += line.substr(first, last - first) + "\n";
    }
    return shifted.empty() ? Paths() : parse_paths(shifted);
}

testing::AssertionResult LiveSite::follows_ball(const Paths& paths, std::size_t rows, double from_s) const {
    std::vector<double> misses;
    for (const auto& [id, path] : paths) {
        for (const Row& row : path) {
            if (row.time_s >= from_s) misses.push_back(glm::distance(row.position, ball_at(row.time_s)));
        }
    }
    if (misses.size() < rows) return testing::AssertionFailure() << "only " << misses.size() << " rows";
    const double usual_m = median(misses);
    return usual_m <= 0.125 ? testing::AssertionSuccess()
                            : testing::AssertionFailure() << "half of the rows miss by " << usual_m << " m or more";
}

Paths LiveSite::replayed_paths() const {
    const Outcome outcome = run_voxelscope({"process", folder, "--tracks", "-"});
    EXPECT_TRUE(outcome.status == 0 && !has_text(outcome.err, "warning")) << outcome;
    return paths_by_utc(outcome.out, epoch_s);
}

std::unique_ptr<Source> LiveSite::replay(std::size_t camera) const {
    const Scene scene = load_scene(folder);
    return open_source(scene, scene.cameras[camera], {});
}

std::vector<double> LiveSite::times(std::size_t camera) const {
    const std::unique_ptr<Source> source = replay(camera);
    std::vector<double> all;
    while (const FramePtr frame = source->next()) all.push_back(*source->info().utc_zero_s - epoch_s + frame->time_s);
    return all;
}

std::vector<Path> LiveSite::segments(const std::string& camera) const {
    std::error_code ignored;
    std::vector<Path> all(std::filesystem::directory_iterator(folder / (camera + ".segments"), ignored), {});
    std::ranges::sort(all);
    return all;
}

std::string LiveSite::checksums(const Path& video) const {
    scratch.ffmpeg("-y -i '" + video.string() + "' -fps_mode passthrough -f framemd5 sums.txt");
    std::string sums;
    std::istringstream lines(scratch.get("sums.txt"));
    for (std::string line; std::getline(lines, line);) sums += line[0] == '#' ? "" : line.substr(line.size() - 32);
    return sums;
}

}  // namespace vs::test
