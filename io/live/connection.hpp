#pragma once

#include <atomic>

#include "core/base/error.hpp"
#include "io/live/camera.hpp"
#include "io/live/jpeg_splitter.hpp"
#include "io/live/packet.hpp"
#include "io/live/stream_clock.hpp"

namespace vs {

/// The camera refused the user or the password. Many lock an account that tries too often.
struct LoginRefused : Error {
    using Error::Error;
};

/// Throws an Error if `source` can never be opened, whatever the camera does.
void check_live_source(const std::string& source);

/// One attempt to read a stream or a device. No call waits longer than it is told to, or after `stop` is set, except
/// to look up a host's name. Each throws an Error that gives the cause, and never the address.
class Connection {
public:
    struct Received {
        std::shared_ptr<Packet> packet;  ///< Its time is still to be set.
        StreamClock::Reading reading;
    };

    Connection(const LiveAddress& address, const std::atomic<bool>& stop, double limit_s);
    ~Connection();
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    /// The next frame of the first video stream.
    Received read(double limit_s);
    /// False where FFmpeg would make them up.
    [[nodiscard]] bool has_stamps() const;

private:
    using Options = std::vector<std::pair<const char*, std::string>>;

    struct CloseReply {
        void operator()(AVIOContext* reply) const { avio_close(reply); }
    };

    AVIOInterruptCB interrupter();
    int open(const std::string& name, const AVInputFormat* kind, const Options& options);
    int open_device(const LiveAddress& address);
    int open_rtsp(const std::string& name);
    int open_web(const std::string& name);
    void allow(double limit_s);
    [[nodiscard]] bool is_interrupted() const;
    [[noreturn]] void fail(int code) const;
    void read_video(AVPacket& packet);
    void read_jpeg(AVPacket& packet);
    /// A file on a web server comes as fast as it is read.
    void keep_pace(const AVPacket& packet);

    const std::atomic<bool>& stop_;
    double limit_s_ = 0, deadline_s_ = 0;
    double period_s_;  ///< For a file without timestamps.
    bool is_device_ = false, is_open_ = false, is_closing_ = false;
    std::unique_ptr<AVIOContext, CloseReply> reply_;  ///< Of a web server.
    Owned<AVFormatContext> format_;                   ///< Null for MJPEG from there.
    JpegSplitter jpegs_;
    const AVStream* stream_ = nullptr;
    std::shared_ptr<const StreamHeader> header_;
    bool is_file_ = false;
    std::optional<double> pace_s_;
    double stamp_s_ = 0;
    std::optional<StreamClock::Reading> begun_;  ///< Of the frame whose first part ended the last one.
};

}  // namespace vs
