#pragma once

#include <atomic>
#include <functional>
#include <thread>

namespace vs {

class Notices;

/// One piece of work at a time, on a thread of its own so that the window stays alive.
class Job {
public:
    /// Takes the share that is done. It throws if the job has been cancelled.
    using Progress = std::function<void(double)>;
    /// What is left to do on the window's thread.
    using Ending = std::function<void()>;

    /// Cancels the one before.
    void start(std::function<Ending(const Progress&)> work);
    /// Returns once its thread has ended. Its ending is not run.
    void cancel();
    /// Once a frame. Runs the ending of work that is done, or reports its fault.
    void update(Notices& notices);

    /// Until its ending has been run.
    [[nodiscard]] bool is_running() const { return thread_.joinable(); }
    [[nodiscard]] double share() const { return share_; }

private:
    std::atomic<double> share_ = 0;
    std::atomic<bool> is_done_ = false;
    Ending ending_;
    std::jthread thread_;
};

}  // namespace vs
