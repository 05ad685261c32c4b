#include "app/window/controls/job.hpp"

#include <utility>

#include "app/window/controls/notices.hpp"
#include "core/base/error.hpp"

namespace vs {

void Job::start(std::function<Ending(const Progress&)> work) {
    cancel();
    share_ = 0;
    is_done_ = false;
    thread_ = std::jthread([this, work = std::move(work)](const std::stop_token& stop) {
        try {
            ending_ = work([&](double share) {
                share_ = share;
                if (stop.stop_requested()) throw Error("it was cancelled");
            });
        } catch (const std::exception& error) {
            ending_ = [fault = std::string(error.what())] { throw Error("{}", fault); };
        }
        is_done_ = true;
    });
}

void Job::cancel() {
    thread_ = {};
    ending_ = {};
}

void Job::update(Notices& notices) {
    if (!is_running() || !is_done_) return;
    thread_.join();
    if (const Ending ending = std::exchange(ending_, {})) notices.attempt(ending);
}

}  // namespace vs
