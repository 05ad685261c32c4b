#pragma once

#include <array>
#include <span>

#include "core/stages/peaks.hpp"
#include "track/glimpses.hpp"

namespace vs {

/// The voxels of a run of maxima, side by side, so that footprint_under() takes several in each instruction.
class Voxels {
public:
    static constexpr std::size_t most = 64;

    explicit Voxels(std::span<const Peak> peaks) {
        for (std::size_t at = 0; at < peaks.size(); ++at) {
            const glm::vec3 middle = middle_of_voxel(peaks[at].at);
            x_[at] = middle.x;
            y_[at] = middle.y;
            z_[at] = middle.z;
        }
    }

    void project(const View& view) {
        if (!view.lens.distorted) return project<Optics::plain>(view);
        if (is_fisheye(view.lens)) return project<Optics::fisheye>(view);
        view.lens.tilted ? project<Optics::distorted, true>(view) : project<Optics::distorted>(view);
    }
    // After that, for the same view.
    [[nodiscard]] bool is_seen(const View& view, std::size_t at) const {
        const bool is_inside = is_inside_[at] != 0;
        return view.ground.nearness == nullptr ? is_inside
                                               : is_inside && !view.ground.hides({u_[at], v_[at]}, depth_[at]);
    }
    /// Under its footprint. One that is not seen has some tile too.
    [[nodiscard]] TileRect tiles(std::size_t at) const { return {{left_[at], top_[at]}, {right_[at], bottom_[at]}}; }

private:
    template <Optics optics, bool is_tilted = false>
    void project(const View& given) {
        // The loop has no branch once the compiler knows these, and that it cannot change them.
        View view = given;
        view.lens.kind = optics == Optics::fisheye ? LensKind::fisheye : LensKind::pinhole;
        if (optics == Optics::distorted) view.lens.tilted = is_tilted;
        for (std::size_t at = 0; at < most; ++at) {
            Footprint footprint;
            const bool is_inside = find_footprint<optics>(view, view.to_camera({x_[at], y_[at], z_[at]}), footprint);
            // Outside the picture, a footprint need not be a number.
            const auto kept = [&](float value) { return is_inside ? value : 0; };
            const TileRect rect = view.motion.tiles_around({kept(footprint.centre.x), kept(footprint.centre.y)},
                                                           {kept(footprint.reach.x), kept(footprint.reach.y)});
            is_inside_[at] = is_inside ? 1 : 0;
            u_[at] = footprint.centre.x;
            v_[at] = footprint.centre.y;
            depth_[at] = footprint.depth;
            left_[at] = rect.low.x;
            top_[at] = rect.low.y;
            right_[at] = rect.high.x;
            bottom_[at] = rect.high.y;
        }
    }

    std::array<float, most> x_{}, y_{}, z_{}, u_, v_, depth_;
    std::array<int, most> is_inside_, left_, top_, right_, bottom_;
};

}  // namespace vs
