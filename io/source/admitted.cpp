#include "io/source/admitted.hpp"

#include "core/backend/inlet.hpp"

namespace vs {
namespace {

class AdmittedSource final : public Source {
public:
    AdmittedSource(std::unique_ptr<Source> source, std::shared_ptr<Inlet> inlet)
        : inlet_(std::move(inlet)), source_(std::move(source)) {}

    [[nodiscard]] const SourceInfo& info() const override { return source_->info(); }
    FramePtr next() override {
        const FramePtr frame = source_->next();
        // A copy would not keep the points alive. Their dots are uploaded by whoever needs them.
        return frame && !frame->on_device && !frame->points ? inlet_->admit(*frame) : frame;
    }
    void prepare() override { source_->prepare(); }
    void seek(double time_s) override { source_->seek(time_s); }

private:
    std::shared_ptr<Inlet> inlet_;
    std::unique_ptr<Source> source_;
};

}  // namespace

std::unique_ptr<Source> admitted(std::unique_ptr<Source> source, std::shared_ptr<Inlet> inlet) {
    if (!inlet) return source;
    return std::make_unique<AdmittedSource>(std::move(source), std::move(inlet));
}

}  // namespace vs
