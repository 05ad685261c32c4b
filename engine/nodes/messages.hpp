// What nodes and centres say to each other. docs/nodes.md gives the bytes.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "calibrate/follow/seen_sway.hpp"
#include "core/pictures/picture.hpp"
#include "core/results/losses.hpp"
#include "core/results/observation.hpp"
#include "core/settings_fwd.hpp"
#include "store/stored.hpp"

namespace vs::node {

inline constexpr std::uint8_t version = 1;
inline constexpr std::size_t most_message_bytes = std::size_t{1} << 20U;
inline constexpr std::int64_t most_pixels = std::int64_t{1} << 26U;  ///< Of a camera's picture, and of a mask.
inline constexpr std::size_t most_crops = 256;                       ///< In one message.

/// Drawn at random when a node or a centre starts on a camera. Never 0, which stands for none.
using Id = std::uint32_t;
Id new_id();

// From a node.

/// What one frame showed.
struct Spots {
    Id node = 0;
    Id played_for = 0;  ///< The centre to which it plays a file.
    std::uint32_t number = 0;
    double time_s = 0;  ///< Of its arrival on the node's clock, or in that file.
    float period_s = 0, changed_share = 0;
    glm::ivec2 size{0};
    Blindness blindness = Blindness::none;
    double camera_utc_s = 0;         ///< When it was taken, by the camera's own wall clock. 0 if that tells no time.
    std::vector<Observation> spots;  ///< Without their times and cameras.
    SeenSway sway;                   ///< Its turn is about the camera's own axes.
};

/// Follows a Call at once.
struct Answer {
    Id node = 0, centre = 0;
    double called_s = 0;     ///< As the call has it.
    double answered_s = 0;   ///< On the node's clock.
    Id steered_by = 0;       ///< The centre whose rule is in force, while that goes on calling.
    std::uint32_t rule = 0;  ///< The digest of that rule, or 0 for the node's own.
    std::uint32_t refused = 0;
    bool plays_file = false;
    std::string cause;  ///< Why it has no frames for this centre.
};

struct Thumbnail {
    Id node = 0;
    std::string jpeg;
};

struct Crops {
    Id node = 0, centre = 0;
    std::vector<Crop> crops;  ///< Each has its order's ticket for its id, and no time or camera.
};

struct End {
    Id node = 0;
    bool is_orderly = false;  ///< Otherwise it is the last will.
};

// From a centre.

struct Call {
    Id centre = 0;
    double called_s = 0;  ///< On the centre's clock.
    bool wants_thumbnail = false;
    bool has_begun = false;
    double run_s = 0;  ///< The time of its run, once that has begun.
};

/// What counts as motion, and enough of the lens to measure sway with.
struct Rule {
    static constexpr float least_focal = 0.05F, most_focal = 1e4F;

    Id centre = 0;
    MotionModel model = MotionModel::background;
    double threshold = automatic, sigmas = 4;
    bool is_enabled = true;
    float focal = 0;  ///< In widths of the picture. With 0, no sway is measured.
    bool is_fisheye = false;
    glm::ivec2 mask_size{0};  ///< 0 for no mask.
    std::string mask_bits;    ///< Deflated.

    /// Throws an Error if it is too large or too detailed for a message.
    void set_mask(const MaskPicture& mask);
    /// Null for none. Throws an Error if it is damaged.
    [[nodiscard]] std::shared_ptr<const MaskPicture> mask() const;
    /// Of all but its centre. Never 0.
    [[nodiscard]] std::uint32_t digest() const;
};

struct Orders {
    /// For the crop of a spot that the node has sent.
    struct Order {
        int ticket = 0;
        Id node = 0;
        std::uint32_t number = 0;  ///< Of the frame.
        glm::vec2 pixel{0};
    };

    Id centre = 0;
    std::vector<Order> orders;
};

/// A message's kind is its place here, from 1.
using Message = std::variant<Spots, Answer, Thumbnail, Crops, End, Call, Rule, Orders>;

/// It brings the measures of spots into the range that can be sent, and cuts a cause short.
std::string encode(Message message);
/// Throws an Error that says why the bytes are refused.
Message decode(std::string_view bytes);

/// Below the site: the topic on which a camera's node publishes, and the one to which it listens.
std::string topic_from(std::string_view camera);
std::string topic_to(std::string_view camera);

}  // namespace vs::node
