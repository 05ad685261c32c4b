// The layouts that make the search for new targets fast, against slow and obvious loops.
#include "track/leads.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <utility>

#include <glm/geometric.hpp>

#include "tests/support/property.hpp"

namespace vs::test {
namespace {

/// One camera's pictures, ten a second, whose spots go on the trails of the same number.
class Footage {
public:
    void add(std::span<const glm::vec3> rays) {
        const std::vector<Observation> spots(rays.size());
        const Exposure exposure{0, &camera_, 0, spots};
        history.add(0.1 * static_cast<double>(history.last() + 1), {&exposure, 1});
        ends.resize(std::max(ends.size(), rays.size()));
        for (std::size_t index = 0; index < rays.size(); ++index) {
            const SpotRef now{history.last(), static_cast<int>(index)};
            const SpotRef before = std::exchange(ends[index].last, now);
            history.spot(0, now).ray = rays[index];
            if (history.holds(before))
                history.spot(0, now).before = {static_cast<int>(before.moment - now.moment), before.index};
        }
    }
    [[nodiscard]] double now_s() const { return history.time_s(history.last()); }

    History history{1};
    std::vector<TrailEnd> ends;

private:
    Camera camera_;
};

glm::vec3 any_ray() {
    return glm::normalize(any_in_cube(0.3) + glm::dvec3(0, 0, 1));
}

TEST(RayLog, GivesTheRaysBetweenATrailsSpotsHoweverItWasKeptUp) {
    for_all([] {
        Footage footage;
        RayLog log;
        log.clear();
        std::map<double, glm::vec3> rays;
        for (int moments = any_int(2, 90); moments > 0; --moments) {
            const glm::vec3 ray = any_ray();
            const bool is_seen = rays.size() < 2 || moments == 1 || any_int(0, 3) > 0;
            footage.add({&ray, is_seen ? 1U : 0U});
            if (is_seen) rays[footage.now_s()] = ray;
            if (any_int(0, 20) == 0) log.clear();
            if (moments == 1 || any_int(0, 1) == 0)
                log.catch_up(footage.history, 0, footage.ends[0].last, footage.now_s() - 0.45);
        }
        rays.erase(rays.begin(), rays.lower_bound(footage.history.time_s(footage.history.first())));
        const double length_s = footage.now_s() - rays.begin()->first;
        const std::array times_s{footage.now_s() - 0.13 * length_s, footage.now_s() - 0.91 * length_s,
                                 rays.begin()->first - length_s};
        std::array<glm::vec3, 3> found{};
        ASSERT_EQ(log.trace(footage.history, times_s, found), 2U);
        for (std::size_t index = 0; index < 2; ++index) {
            const auto later = rays.upper_bound(times_s[index]);
            const auto earlier = std::prev(later);
            const auto share = static_cast<float>((times_s[index] - earlier->first) / (later->first - earlier->first));
            EXPECT_LT(glm::distance(found[index], glm::normalize(glm::mix(earlier->second, later->second, share))),
                      1e-5);
        }
    });
}

TEST(Leads, FindWhatASearchOfAllFindsInAPlaneAndAsRivals) {
    for (const int count : {1, 7, 150, 5000}) {
        std::minstd_rand random(static_cast<unsigned>(count));
        const auto any = [&] { return static_cast<float>(random() % 100'000) / 100'000; };
        std::vector<glm::vec3> rays;
        while (std::ssize(rays) < count) rays.push_back(glm::normalize(glm::vec3{any(), any(), 1}));
        Footage footage;
        for (int moment = 0; moment < 3; ++moment) footage.add(rays);
        Leads leads;
        for (TrailEnd& end : footage.ends)
            leads.all.push_back({.last = end.last,
                                 .pixel = glm::vec2{any(), any()} * 1000.0F,
                                 .kind = Census::Kind::of(200 * any(), 4 << random() % 3, random() % 2 == 0),
                                 .end = &end});
        leads.prepare(footage.history, std::array{0.2, 0.1, 0.0});
        ASSERT_EQ(std::ssize(leads.all), count);
        for (std::size_t index = 1; index < leads.all.size(); index += 3) leads.take(leads.all[index]);

        const Lead& own = leads.all[0];
        const glm::vec3 normal = 1000.0F * glm::normalize(glm::cross(own.rays[0], glm::vec3(1, 0.3, 0)));
        std::vector<const Lead*> in_plane, visited;
        for (const Lead& lead : leads.all) {
            if (std::abs(glm::dot(normal, lead.rays[0])) <= 20) in_plane.push_back(&lead);
        }
        leads.visit_plane(normal, 20, [&](const Lead& lead, float /*miss*/) { visited.push_back(&lead); });
        EXPECT_EQ(visited, in_plane);

        const Census::Kind kind{own.kind.speed};
        for (const glm::vec3* by : {&normal, static_cast<const glm::vec3*>(nullptr)}) {
            std::vector<float> distances;
            for (const Lead& lead : leads.all) {
                if (&lead == &own || lead.is_taken || !kind.is_rivalled_by(lead.kind)) continue;
                distances.push_back(by != nullptr ? std::abs(glm::dot(normal, lead.rays[0] - own.rays[0]))
                                                  : glm::distance(lead.pixel, own.pixel));
            }
            EXPECT_EQ(leads.count_rivals(own, kind), std::ssize(distances));
            std::ranges::sort(distances);
            std::array<Leads::Neighbour, 16> nearest;
            const std::size_t found = leads.find_rivals(own, kind, by, nearest);
            ASSERT_EQ(found, std::min(distances.size(), nearest.size()));
            for (std::size_t at = 0; at < found; ++at) EXPECT_NEAR(nearest[at].first, distances[at], 1e-3);
        }
    }
}

}  // namespace
}  // namespace vs::test
