#include "io/live/packet.hpp"

#include <algorithm>

#include "io/video/display_matrix.hpp"

namespace vs {

StreamHeader::StreamHeader(AVCodecID codec) : holder_(avformat_alloc_context(), avformat_free_context) {
    AVStream* stream = holder_ ? avformat_new_stream(holder_.get(), nullptr) : nullptr;
    if (stream == nullptr) throw std::bad_alloc();
    stream->codecpar->codec_type = AVMEDIA_TYPE_VIDEO;
    stream->codecpar->codec_id = codec;
    stream->time_base = tick;
}

StreamHeader::StreamHeader(const AVStream& original) : StreamHeader(original.codecpar->codec_id) {
    copy_description(original, *holder_->streams[0]);
}

void copy_description(const AVStream& from, AVStream& to) {
    if (avcodec_parameters_copy(to.codecpar, from.codecpar) < 0) throw std::bad_alloc();
    if (const std::optional<DisplayMatrix> matrix = display_matrix(from)) set_display_matrix(to, *matrix);
}

void PacketQueue::push(PacketPtr packet) {
    bytes_ += packet->bytes();
    packets_.push_back(std::move(packet));
}

PacketPtr PacketQueue::pop() {
    PacketPtr packet = std::move(packets_.front());
    packets_.pop_front();
    bytes_ -= packet->bytes();
    return packet;
}

std::size_t PacketQueue::drop_group() {
    std::size_t count = 0;
    for (; !empty() && (count == 0 || !front().is_key()); ++count) pop();
    return count;
}

const Packet* PacketQueue::next_group() const {
    if (empty()) return nullptr;
    const auto found =
        std::find_if(packets_.begin() + 1, packets_.end(), [](const PacketPtr& packet) { return packet->is_key(); });
    return found == packets_.end() ? nullptr : found->get();
}

}  // namespace vs
