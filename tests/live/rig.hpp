// Real camera servers on 127.0.0.1.
#pragma once

#include <algorithm>

#include "tests/accuracy/ball.hpp"
#include "tests/accuracy/score.hpp"

namespace vs::test {

double unix_now_s();

/// A port on 127.0.0.1 that stays this test's. It refuses connections unless a Server is on it.
class Port {
public:
    Port();
    ~Port();
    Port(const Port&) = delete;
    Port& operator=(const Port&) = delete;

    /// Now connections succeed, but nothing ever answers.
    void listen_in_silence() const;
    [[nodiscard]] std::string address(const std::string& path, const std::string& start = "rtsp://") const;
    [[nodiscard]] int number() const { return number_; }

private:
    int socket_, number_ = 0;
};

/// camera_server.py, with these clips and options. It listens once it is made.
class Server {
public:
    Server(const Port& port, double epoch_s, const Words& arguments);
    ~Server();
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;

    void pause();
    void resume();

private:
    Process process_;
};

/// The tracks in a CSV, with their `utc` minus `epoch_s` for their time.
Paths paths_by_utc(const std::string& csv, double epoch_s);
/// The time of the last row, which is -infinity if there is none.
double last_time_s(const Paths& paths);

class LiveSite : public BallSite {
protected:
    void SetUp() override;
    /// Serves these cameras' clips.
    [[nodiscard]] std::unique_ptr<Server> serve(const Port& port, const std::vector<std::size_t>& cameras,
                                                Words options = {}) const;
    using BallSite::write_scene;
    /// With every camera on one port.
    Path write_scene(const Port& port, const std::string& start = "rtsp://") const;
    /// Whether there are at least `rows` rows from `from_s` on, most within half a frame's way of the ball at their
    /// `utc`.
    [[nodiscard]] testing::AssertionResult follows_ball(const std::string& csv, std::size_t rows,
                                                        double from_s = -INFINITY) const;

    double epoch_s = unix_now_s();
};

/// Waits until it has said `words` this many times on standard error.
bool says(Process& process, const std::string& words, int times = 1);

}  // namespace vs::test
