// Where a thing vanishes, a video codec often leaves a faint mark of it, which stays for a second or more. A track that
// took it for its target would slide along another camera's ray.
#pragma once

#include <vector>

#include "track/history.hpp"

namespace vs {

/// The most that the spots of a trail have had lately.
struct Vigour {
    float contrast = 0, step_px = 0;

    void add(float spot_contrast, float spot_step_px);
    [[nodiscard]] float faded_contrast() const { return 0.4F * contrast; }
};

/// One camera's marks. A spot is taken for one if it has both faded and stopped. What lands or hovers keeps its
/// contrast.
class Remnants {
public:
    /// Flags the spots of the marks that are known, and forgets those that have gone.
    void follow(Shot& shot);
    /// Looks for a new one where a trail's last spot was, so many frames ago. Returns whether there is one.
    bool look_behind(Shot& shot, glm::vec2 last, int frames, const Vigour& vigour);
    void clear() { marks_.clear(); }

private:
    struct Mark {
        glm::vec2 pixel{0};
        float most_contrast = 0;
        int misses = 0;
    };

    static bool flag(Shot& shot, const Mark& mark, float reach_px);

    std::vector<Mark> marks_;
};

}  // namespace vs
