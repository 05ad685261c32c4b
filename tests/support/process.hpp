// Runs programs as a user would.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace vs::test {

using Words = std::vector<std::string>;

struct Outcome {
    int status = 0;  ///< The exit code, or minus the signal that ended it.
    std::string out, err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

struct Launch {
    /// "NAME=value" sets a variable and "NAME" removes it. VOXELSCOPE_VALIDATE is 1, and there is no display
    /// and no folder for preferences.
    Words environment;
    bool on_terminal = false;  ///< Standard error is a pseudo-terminal.
};

/// A child process. If it still runs at the end, it is stopped.
class Process {
public:
    /// The first word is a path, or is looked for on the PATH. Throws if it cannot be started.
    explicit Process(Words command, const Launch& launch = {});
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    void send(int signal);
    bool is_running();
    /// What it has written so far.
    const Outcome& so_far();
    /// Waits for its end. One that hangs is killed.
    Outcome finish();

private:
    pid_t id_ = 0;
    int out_ = -1, err_ = -1;
    Outcome outcome_;
};

/// The command that runs voxelscope with these arguments.
Words voxelscope(Words arguments);
Outcome run_voxelscope(Words arguments, const Launch& launch = {});

/// Polls until `condition` holds. The limit is far beyond what a busy machine needs.
bool eventually(const std::function<bool()>& condition, double limit_s = 120);

}  // namespace vs::test
