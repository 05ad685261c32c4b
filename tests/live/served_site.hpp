// Real camera servers on 127.0.0.1. Tests on them wait for events, and assert nothing that depends on speed.
#pragma once

#include <algorithm>
#include <csignal>

#include "core/base/clock.hpp"
#include "tests/live/live_site.hpp"

namespace vs::test {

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

inline constexpr const char* broker_program = "/usr/sbin/mosquitto";

class ServedSite : public LiveSite {
protected:
    ServedSite() : LiveSite(SystemClock().unix_s()) {}

    void SetUp() override;
    /// Serves these cameras' clips.
    [[nodiscard]] std::unique_ptr<Server> serve(const Port& where, const std::vector<std::size_t>& cameras,
                                                Words options = {}) const;
    using BallSite::write_scene;
    /// With every camera on one port.
    Path write_scene(const Port& where, const std::string& start = "rtsp://") const;

    Port port, other_port;
};

/// Waits until it has said `words` this many times on standard error.
bool says(Process& process, const std::string& words, int times = 1);
/// Waits until it has written a track's row on standard output.
bool has_rows(Process& process);
Outcome stop(Process& process, int signal = SIGTERM);
/// `check` gives a camera only a few seconds, so it is run again if a busy machine needed more.
Outcome run_check(const Path& scene);

}  // namespace vs::test
