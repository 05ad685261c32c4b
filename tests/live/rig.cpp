#include "tests/live/rig.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

#include <fmt/format.h>
#include <glm/geometric.hpp>

#include "tests/support/places.hpp"

namespace vs::test {
namespace {

Words server_command(const Port& port, double epoch_s, const Words& arguments) {
    Words words{source_folder() / "tests/live/camera_server.py", fmt::format("--port={}", port.number()),
                fmt::format("--epoch={:.6f}", epoch_s)};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
}

}  // namespace

double unix_now_s() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

Port::Port() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in place{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof place;
    const int shared = 1;  // with a server, as long as this socket does not listen
    if (bind(socket_, reinterpret_cast<sockaddr*>(&place), size) != 0 ||
        getsockname(socket_, reinterpret_cast<sockaddr*>(&place), &size) != 0 ||
        setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &shared, sizeof shared) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot reserve a port");
    number_ = ntohs(place.sin_port);
}

Port::~Port() {
    close(socket_);
}

void Port::listen_in_silence() const {
    ASSERT_EQ(listen(socket_, 64), 0);
}

std::string Port::address(const std::string& path, const std::string& start) const {
    return fmt::format("{}127.0.0.1:{}/{}", start, number_, path);
}

Server::Server(const Port& port, double epoch_s, const Words& arguments)
    : process_(server_command(port, epoch_s, arguments)) {
    eventually([&] { return !process_.is_running() || !process_.so_far().out.empty(); });
    if (process_.so_far().out != "ready\n") throw std::runtime_error("no camera server: " + process_.so_far().err);
}

Server::~Server() {
    process_.send(SIGKILL);
}

void Server::pause() {
    process_.send(SIGSTOP);
}

void Server::resume() {
    process_.send(SIGCONT);
}

Paths paths_by_utc(const std::string& csv, double epoch_s) {
    std::string shifted;
    std::istringstream lines(csv.substr(0, csv.rfind('\n') + 1));
    for (std::string line; std::getline(lines, line);) {
        const std::size_t last = line.rfind(',');
        std::tm utc{};
        const char* fraction = strptime(line.c_str() + last + 1, "%Y-%m-%dT%H:%M:%S", &utc);
        const std::size_t first = line.find(',');
        shifted += fraction == nullptr
                       ? "time"
                       : fmt::format("{:.4f}", static_cast<double>(timegm(&utc)) - epoch_s + std::stod(fraction));
        shifted += line.substr(first, last - first) + "\n";
    }
    return shifted.empty() ? Paths() : parse_paths(shifted);
}

double last_time_s(const Paths& paths) {
    double last_s = -INFINITY;
    for (const auto& [id, rows] : paths) last_s = std::max(last_s, rows.back().time_s);
    return last_s;
}

void LiveSite::SetUp() {
    static const bool has_server =
        Process({"/usr/bin/env", source_folder() / "tests/live/camera_server.py", "--help"}).finish().status == 0;
    if (!has_server) GTEST_SKIP() << "needs python3-gi and gir1.2-gst-rtsp-server-1.0";
}

std::unique_ptr<Server> LiveSite::serve(const Port& port, const std::vector<std::size_t>& cameras,
                                        Words options) const {
    for (const std::size_t camera : cameras) options.push_back(clip(camera));
    return std::make_unique<Server>(port, epoch_s, options);
}

Path LiveSite::write_scene(const Port& port, const std::string& start) const {
    return write_scene({port.address(names[0], start), port.address(names[1], start), port.address(names[2], start)});
}

testing::AssertionResult LiveSite::follows_ball(const std::string& csv, std::size_t rows, double from_s) const {
    std::vector<double> misses;
    for (const auto& [id, path] : paths_by_utc(csv, epoch_s)) {
        for (const Row& row : path) {
            if (row.time_s >= from_s) misses.push_back(glm::distance(row.position, ball_at(row.time_s)));
        }
    }
    if (misses.size() < rows) return testing::AssertionFailure() << "only " << misses.size() << " rows:\n" << csv;
    const double usual_m = median(misses);
    return usual_m <= 0.125 ? testing::AssertionSuccess()
                            : testing::AssertionFailure() << "half of the rows miss by " << usual_m << " m or more";
}

bool says(Process& process, const std::string& words, int times) {
    const auto has_said = [&] {
        const std::string& said = process.so_far().err;
        int count = 0;
        for (std::size_t at = 0; (at = said.find(words, at)) != std::string::npos; ++at) ++count;
        return count >= times;
    };
    eventually([&] { return !process.is_running() || has_said(); });
    return has_said();
}

}  // namespace vs::test
