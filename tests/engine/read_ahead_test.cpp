// How many frames an engine keeps of a source whose frames are dear.
#include <set>

#include "cpu/backend.hpp"
#include "engine/engine.hpp"
#include "engine/load_scene.hpp"
#include "engine/seek.hpp"
#include "tests/support/scratch.hpp"

namespace vs::test {
namespace {

constexpr int frame_count = 60;

/// Its frames come from a pool, as an inlet's do.
class LeanSource final : public Source {
public:
    LeanSource() { info_.is_lean = true; }

    [[nodiscard]] const SourceInfo& info() const override { return info_; }
    FramePtr next() override {
        if (next_ >= frame_count) return nullptr;
        const std::shared_ptr<Grey> frame = pool_.take();
        frame->pixels.fill(static_cast<std::uint8_t>(100 + next_ % 2));
        frame->planes = {info_.size, 1, frame->pixels.data(), side};
        frame->time_s = next_++ / info_.frame_rate;
        return frame;
    }
    void seek(double time_s) override { next_ = static_cast<int>(time_s * info_.frame_rate); }

private:
    static constexpr int side = 32;
    struct Grey : Frame {
        std::array<std::uint8_t, std::size_t{side} * side> pixels;
    };

    SourceInfo info_{{side, side}, 30, frame_count / 30.0};
    Pool<Grey> pool_;
    int next_ = 0;
};

TEST(ReadAhead, ALeanSourceGivesEveryFrameFromAPoolOfThree) {
    const Scratch folder;
    std::string text = "format = 2\n";
    for (const int x : {-20, 20})
        text +=
            fmt::format("[[camera]]\nsource = '{0}.mp4'\nposition = [{0}, 0, 2]\nlook_at = [0, 50, 9]\nfov = 60\n", x);
    const auto backend = cpu::make_backend();
    const auto make_source = [](std::size_t /*camera*/, const std::shared_ptr<Inlet>& /*inlet*/) {
        return std::make_unique<LeanSource>();
    };
    Engine engine(read_scene(folder.put("scene.toml", text)), *backend, {Task::watch, {}, make_source});
    std::set<const Frame*> frames;
    int count = 0;
    for (; engine.step(); ++count) {
        for (const FramePtr& frame : engine.aligner().frames()) {
            ASSERT_TRUE(frame && frame->time_s == count / 30.0) << count;
            frames.insert(frame.get());
        }
    }
    EXPECT_EQ(count, frame_count);
    EXPECT_EQ(frames.size(), 2 * 3U);

    seek(engine, 1.5);
    EXPECT_DOUBLE_EQ(engine.moment()->time_s, 1.5);
    ASSERT_TRUE(engine.step());
    EXPECT_DOUBLE_EQ(engine.moment()->time_s, 46 / 30.0);
}

}  // namespace
}  // namespace vs::test
