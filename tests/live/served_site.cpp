#include "tests/live/served_site.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include <fmt/format.h>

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
    eventually([&] { return !process_.is_running() || process_.so_far().out.ends_with('\n'); });
    if (process_.so_far().out != "ready\n")
        throw std::runtime_error("no camera server: " + testing::PrintToString(process_.so_far()));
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

void ServedSite::SetUp() {
    static const bool has_server =
        Process({"/usr/bin/env", source_folder() / "tests/live/camera_server.py", "--help"}).finish().status == 0;
    if (!has_server) GTEST_SKIP() << "needs python3-gi and gir1.2-gst-rtsp-server-1.0";
}

std::unique_ptr<Server> ServedSite::serve(const Port& where, const std::vector<std::size_t>& cameras,
                                          Words options) const {
    for (const std::size_t camera : cameras) options.push_back(clip(camera));
    return std::make_unique<Server>(where, epoch_s, options);
}

Path ServedSite::write_scene(const Port& where, const std::string& start) const {
    return write_scene(
        {where.address(names[0], start), where.address(names[1], start), where.address(names[2], start)});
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

bool has_rows(Process& process) {
    const auto has_written = [&] { return std::ranges::count(process.so_far().out, '\n') > 1; };
    eventually([&] { return !process.is_running() || has_written(); });
    return has_written();
}

Outcome stop(Process& process, int signal) {
    process.send(signal);
    return process.finish();
}

Outcome run_check(const Path& scene) {
    Outcome outcome;
    eventually([&] {
        outcome = run_voxelscope({"check", scene});
        return std::ranges::none_of(Words{"no answer for", "no frame for", "no picture came"},
                                    [&](const std::string& words) { return bool(has_text(outcome.err, words)); });
    });
    return outcome;
}

}  // namespace vs::test
