#include "app/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "core/error.hpp"

namespace vs {
namespace {

std::atomic<bool> stopping;  // a signal handler can reach nothing else

bool on_terminal() {
    return isatty(STDERR_FILENO) == 1;
}

/// Replaces a progress bar, and does not throw if nobody listens.
void overwrite(const std::string& text) {
    std::fputs(((on_terminal() ? "\r\033[K" : "") + text).c_str(), stderr);
}

}  // namespace

void say(std::string line) {
    std::replace_if(
        line.begin(), line.end(), [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, '?');
    overwrite(line + "\n");
}

void warn(const std::string& line) {
    say("warning: " + line);
}

void catch_signals() {
    for (const int ignored : {SIGPIPE, SIGXFSZ}) std::signal(ignored, SIG_IGN);
    void (*const handler)(int) = [](int /*signal*/) {
        if (stopping.exchange(true)) _exit(1);
    };
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handler);
    if (std::signal(SIGHUP, handler) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
}

bool stop_requested() {
    return stopping;
}

void throw_if_stopped() {
    if (stopping) throw Error("interrupted; unfinished files were not written");
}

Progress::~Progress() {
    overwrite("");
}

double Progress::elapsed_s() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Progress::show(double share) {
    constexpr int width = 32;
    const double now_s = elapsed_s();
    if (now_s - shown_s_ < 0.1 || !on_terminal()) return;
    shown_s_ = now_s;
    share = share > 0 ? std::min(share, 1.0) : 0;
    const std::string filled(static_cast<std::size_t>(share * width), '#');
    const std::string left =
        share > 0 && now_s > 0.5 ? fmt::format("  {:.0f} s left", now_s * (1 - share) / share) : "";
    overwrite(fmt::format("[{:.<{}}] {:3.0f}%{}", filled, width, 100 * share, left));
}

}  // namespace vs
