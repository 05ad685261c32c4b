#include "engine/stages/channel.hpp"

#include <algorithm>
#include <utility>

#include <glm/common.hpp>

#include "core/settings.hpp"
#include "core/stages/background.hpp"
#include "engine/nodes/relayed.hpp"
#include "engine/stages/sight/eyesight.hpp"
#include "engine/stages/sight/sway_gauge.hpp"

namespace vs {

Channel::Channel() : sight_(std::make_unique<Eyesight>()), gauge_(std::make_unique<SwayGauge>()) {}
Channel::Channel(Channel&& other) noexcept = default;
Channel& Channel::operator=(Channel&& other) noexcept = default;
Channel::~Channel() = default;

void Channel::load(Backend& backend, const FramePtr& frame) {
    present_ = frame != nullptr;
    if (!present_ || frame == now_.frame) return;
    const Planes& planes = frame->planes;
    const Planes& last = now_.planes;
    const bool alike = now_.frame && planes.size == last.size && planes.sample_bytes == last.sample_bytes &&
                       planes.levels == last.levels;
    if (planes.size != last.size) *sight_ = {};
    sight_->advance(alike);
    if (!alike || sight_->past().has_just_switched()) frames_learnt_ = 0;
    if (planes.size != motion().size || planes.sample_bytes != last.sample_bytes) {
        motion_ = MotionStore(backend, planes.size);
        background_ = {};
        evidence_ = {};
        mask_ = {};
    }
    std::swap(now_, before_);
    if (!alike) before_.frame.reset();
    if (!alike) *gauge_ = {};
    now_.planes = frame->on_device ? planes : backend.upload(planes, now_.store);
    now_.frame = frame;
    if (const FramePtr picture = frame->relayed ? frame->relayed->picture : nullptr; picture != shown_.frame) {
        shown_.frame = picture;
        if (picture) shown_.planes = backend.upload(picture->planes, shown_.store);
    }
    committed_ = is_gauged_ = false;
    job_ = {};
    stale_ = true;
}

void Channel::set_mask(std::shared_ptr<const MaskPicture> mask) {
    if (mask == mask_picture_) return;
    mask_picture_ = std::move(mask);
    mask_ = {};
    stale_ = true;
}

void Channel::forget() {
    now_.frame.reset();
    before_.frame.reset();
    present_ = false;
}

void Channel::settings_changed(bool other_model) {
    stale_ = true;
    if (!other_model) return;
    job_ = {};
    background_ = {};
    frames_learnt_ = 0;
    committed_ = false;
    sight_->advance(false);
}

void Channel::set_own_rule(std::optional<double> threshold, std::optional<double> sigmas) {
    stale_ = stale_ || threshold != own_threshold_ || sigmas != own_sigmas_;
    own_threshold_ = threshold;
    own_sigmas_ = sigmas;
}

void Channel::upload_mask(Backend& backend) {
    const MotionMap& map = motion();
    const MaskPicture& picture = *mask_picture_;
    mask_words_.assign(static_cast<std::size_t>(map.tile_count.x) * static_cast<std::size_t>(map.tile_count.y), 0);
    for (int y = 0; y < map.size.y; ++y) {
        const std::uint8_t* row =
            row_of(picture.pixels.data(), picture.size.x, mask_index(y, map.size.y, picture.size.y));
        std::uint16_t* words = row_of(mask_words_.data(), map.tile_count.x, y / tile_side);
        for (int x = 0; x < map.size.x; ++x) {
            if (row[mask_index(x, map.size.x, picture.size.x)] == 0) words[x / tile_side] |= Mask::bit_of(x, y);
        }
    }
    const Planes sent = backend.upload(
        {map.tile_count, 2, reinterpret_cast<const std::uint8_t*>(mask_words_.data()), 2 * map.tile_count.x},
        mask_store_);
    mask_ = {reinterpret_cast<const std::uint16_t*>(sent.luma), sent.luma_pitch / 2};
}

std::optional<MotionJob> Channel::next_job(Backend& backend, const MotionSettings& settings, bool with_evidence,
                                           bool commit) {
    const bool has_background = settings.model == MotionModel::background;
    const bool learn = has_background && commit && !committed_;
    if (!present_ || !(stale_ || learn)) return std::nullopt;
    const Planes& now = now_.planes;
    const Planes& before = before_.frame ? before_.planes : now;
    if (has_background && !background_.memory) background_ = backend.allocate(background_bytes(motion()));
    if (!with_evidence) evidence_ = {};
    if (!evidence_.memory) summary_ = {};
    if (with_evidence && !evidence_.memory) evidence_ = backend.allocate(2 * motion_.pixel_count());
    if (mask_picture_ && mask_.words == nullptr) upload_mask(backend);

    const MotionSettings own{settings.model, own_threshold_.value_or(settings.threshold),
                             own_sigmas_.value_or(settings.sigmas)};
    MotionRule rule = make_motion_rule(own, now.levels, frames_learnt_);
    if (own.model == MotionModel::difference && own.threshold == automatic) {
        // A camera that has switched to a high gain has more noise than that threshold allows for.
        const double noise_codes = sight_->past().noise_after_switch() * (now.levels.bright - now.levels.dark) / 255;
        rule.threshold = std::max(rule.threshold, static_cast<int>(3.7 * noise_codes));
    }
    rule.learn = learn;
    stale_ = false;
    committed_ = committed_ || learn;
    if (learn) ++frames_learnt_;
    return job_ = MotionJob{now,     before.luma, before.luma_pitch,          background_.memory.get(), rule, motion(),
                            nullptr, mask_,       evidence_.as<std::int8_t>()};
}

bool Channel::order_for_sight(Cutouts& cutouts, std::uint32_t changed) const {
    return has_sight() && sight_->order(cutouts, *before_.frame, *now_.frame, changed);
}

void Channel::judge_sight(const Cutouts& cutouts, std::uint32_t changed, MotionModel model, bool commit) {
    if (has_sight()) sight_->judge(cutouts, *before_.frame, *now_.frame, changed, model, commit);
}

bool Channel::order_for_sway(Cutouts& cutouts, const Camera& camera, double time_s) const {
    return has_pictures() && !is_gauged_ && gauge_->order(cutouts, *now_.frame, camera.lens, time_s + lag_s);
}

SeenSway Channel::gauge_sway(const Cutouts& cutouts, const Camera& camera, double time_s) {
    if (present_ && now_.frame->relayed) {
        SeenSway told = now_.frame->relayed->sway;
        told.turn = told.turn * camera.pose.camera_from_world;
        return told;
    }
    if (!has_pictures()) return {};
    if (!std::exchange(is_gauged_, true)) gauge_->add(cutouts, *now_.frame, camera.lens, time_s + lag_s);
    return gauge_->sway(camera.pose);
}

Blindness Channel::blindness() const {
    if (!present_ || !is_searched) return Blindness::none;
    return now_.frame->relayed ? now_.frame->relayed->blindness : sight_->blindness();
}

bool Channel::sits_out() const {
    if (!now_.frame || !now_.frame->relayed) return sight_->sits_out();
    const Blindness told = now_.frame->relayed->blindness;
    return told == Blindness::switched || told == Blindness::clutter;
}

void Channel::hold_targets(const Camera& camera, std::span<const Prior> priors, int job, std::span<Hold> holds) const {
    std::ranges::transform(priors, holds.begin(), [&](const Prior& prior) {
        const glm::dvec3 at = prior.position + prior.velocity * lag_s;
        const std::optional<glm::vec2> pixel = camera.project(at);
        if (!pixel || !in_image(camera.lens, *pixel)) return Hold();
        const int reach =
            static_cast<int>(std::min(0.6 * prior.width_m * camera.lens.focal.x / camera.depth(at), 32.0)) + 4;
        const glm::ivec2 middle = *pixel + 0.5F;
        return Hold{job, glm::max(middle - reach, 0), glm::min(middle + reach + 1, motion().size)};
    });
}

EvidenceMap Channel::evidence(Backend& backend, const FaintSearch& search) {
    auto* raw = evidence_.as<std::int8_t>();
    const std::size_t count = motion_.pixel_count();
    EvidenceMap map{motion().size, motion().pixel_pitch(), raw, raw + count, nullptr, nullptr, mask_, motion()};
    if (search.uses_rays()) {
        make_room(backend, summary_, static_cast<std::size_t>(map.halved_bytes()));
        map.halved = summary_.as<std::int8_t>();
    } else {
        make_room(backend, summary_, count * sizeof(EvidenceMap::Extremes));
        map.pooled = summary_.as<EvidenceMap::Extremes>();
    }
    return map;
}

}  // namespace vs
