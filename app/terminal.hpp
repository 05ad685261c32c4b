// Standard error and signals.
#pragma once

#include <chrono>
#include <string>

namespace vs {

/// One line on standard error, from any thread. Control characters from a file or its name are shown as "?".
void say(std::string line);
void warn(const std::string& line);

/// Makes SIGINT, SIGTERM and SIGHUP ask for a stop, and a broken pipe a failed write. Another signal, half a
/// second or more after the first, exits at once.
void catch_signals();
bool stop_requested();
/// Throws an Error after such a signal, so that unfinished files are removed on the way out.
void throw_if_stopped();

/// A bar on standard error, if that is a terminal.
class Progress {
public:
    Progress() = default;
    ~Progress();
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    void show(double share);
    [[nodiscard]] double elapsed_s() const;

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    double shown_s_ = -1;
};

}  // namespace vs
