#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "core/backend/backend.hpp"
#include "core/backend/cutouts.hpp"
#include "core/results/moment.hpp"
#include "store/store_writer.hpp"
#include "track/pixel_grid.hpp"

namespace vs {

class CropOrders;

/// A crop of a frame around `pixel`, large enough for a spot of that radius, as yet without its pixels. Those are
/// ordered.
Crop order_crop(Cutouts& cutouts, const Frame& frame, glm::vec2 pixel, float radius_px);
void fill_crop(const Cutouts& cutouts, const Frame& frame, Crop& crop);

/// Holds the spots and the crops of the last moments until the rows come that they belong to. Frames are too large to
/// hold, so tracks are cropped as they go, also before they are confirmed.
class EvidenceLog {
public:
    /// `frames` has an entry for each camera.
    void add(const Moment& moment, std::span<const FramePtr> frames, Backend& backend);
    /// Adds what lies behind a row to the batch, under the id that it has in the store. collect() adds the rest.
    void give(const TrackPoint& row, int stored_id, Batch& batch);
    /// Adds the spots of those rows, and the crops that nodes have sent since. It comes before the next forget_until().
    void collect(Batch& batch);
    /// No row up to this time will come any more.
    void forget_until(double time_s);
    /// The serials of further tracks start again.
    void forget_tracks();

private:
    /// What the store keeps of an observation.
    struct Spot {
        double time_s;
        glm::vec2 pixel;
        float radius_px, contrast, shade;
    };
    struct Picture {
        Camera camera;
        std::vector<Spot> spots;
        PixelGrid grid;
        float largest_px = 0;
    };
    struct Seen {
        double time_s = 0;
        std::vector<Picture> pictures;
        /// A row gets its spots if its id, plus the number of the moment, is a multiple of `turns`.
        std::size_t number = 0, turns = 1;
    };
    /// A crop, or one that a node holds. That is ordered only with its row, as most tentative tracks come to nothing.
    struct Still {
        double time_s = 0;
        int camera = 0;
        std::unique_ptr<Crop> crop;
        std::shared_ptr<CropOrders> orders;  ///< Of that node.
        std::uint32_t node = 0, number = 0;
        glm::vec2 pixel{0};
    };
    struct Unfilled {
        const Frame* frame = nullptr;
        Still* still = nullptr;
        Crop crop;
    };
    struct Film {
        std::uint64_t serial = 0;
        int id = 0;
        int moments = 0;  ///< At which it was cropped.
        double cropped_s = -INFINITY, followed_s = 0;
    };
    struct Aimed {
        glm::vec2 pixel{0};
        const Spot* spot = nullptr;
    };

    /// A row that is to get its spots, from `first` on among those that are found.
    struct Wanted {
        const Seen* seen = nullptr;
        TrackPoint row;
        std::size_t first = 0;
    };

    const Seen& see(const Moment& moment);
    static std::optional<Aimed> aim(const Picture& picture, const TrackPoint& point);
    void crop(const Seen& seen, const TrackState& track, std::span<const FramePtr> frames);

    std::deque<Seen> seen_;
    std::vector<Seen> spare_;  ///< For their memory.
    std::size_t moments_ = 0;
    std::vector<Film> films_;                                      ///< In order of serial.
    std::unordered_map<std::uint64_t, std::deque<Still>> stills_;  ///< By serial.
    std::unordered_map<int, std::uint64_t> serials_;               ///< By id.
    std::vector<Wanted> wanted_;
    std::vector<std::optional<StoredSpot>> found_;
    std::set<std::shared_ptr<CropOrders>> orders_;
    Cutouts cutouts_;
    std::vector<Unfilled> unfilled_;
};

}  // namespace vs
