#pragma once

#include "app/window/reviewing/time_scale.hpp"
#include "engine/player.hpp"

namespace vs {

/// The player's newest moment and status, which stay the same throughout a frame of the window.
class PlayerState {
public:
    /// What has happened since the frame before.
    struct News {
        bool opened = false;          ///< The scene is another one, or the first.
        bool starts_playing = false;  ///< Another scene has been opened, or this one has got its first source.
        bool refused = false;         ///< A change could not be made.
    };

    News take(const Showing& newest, const Player::Status& status, bool is_filming);

    [[nodiscard]] const Moment& moment() const { return *showing_.moment; }
    [[nodiscard]] const Showing& showing() const { return showing_; }
    [[nodiscard]] const Player::Status& status() const { return status_; }
    [[nodiscard]] bool has_sources() const { return has_sources_; }
    /// The top of an automatic range of colours.
    [[nodiscard]] double brightest() const { return brightest_; }
    /// Whether the panels leave out the devices and the timings, so that pictures of them repeat.
    [[nodiscard]] bool hides_machine() const { return hides_machine_; }
    void hide_machine() { hides_machine_ = true; }
    [[nodiscard]] std::string describe_score(float score) const;

    void set_time_style(TimeStyle style) { time_style_ = style; }
    [[nodiscard]] TimeStyle time_style() const { return time_style_; }
    /// For the moment's times.
    [[nodiscard]] TimeScale time_scale() const;

private:
    void follow_histogram(bool drifts);

    Showing showing_;
    Player::Status status_;
    bool has_sources_ = false;
    bool hides_machine_ = false;
    double brightest_ = 0;
    TimeStyle time_style_ = TimeStyle::usual;
    bool had_targets_ = false;  ///< That has been set by targets since it began to play.
};

}  // namespace vs
