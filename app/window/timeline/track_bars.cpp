#include "app/window/timeline/track_bars.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <queue>

namespace vs {

void TrackBars::take(std::vector<TrackLife> lives) {
    const auto is_earlier = [](const TrackLife& a, const TrackLife& b) { return a.start_s < b.start_s; };
    if (!std::is_sorted(lives.begin(), lives.end(), is_earlier))
        std::stable_sort(lives.begin(), lives.end(), is_earlier);
    using End = std::pair<double, int>;
    std::priority_queue<End, std::vector<End>, std::greater<>> taken;
    std::priority_queue<int, std::vector<int>, std::greater<>> vacant;
    bars_.clear();
    for (const TrackLife& life : lives) {
        for (; !taken.empty() && taken.top().first < life.start_s; taken.pop()) vacant.push(taken.top().second);
        const int row = vacant.empty() ? static_cast<int>(taken.size()) : vacant.top();
        if (!vacant.empty()) vacant.pop();
        taken.emplace(life.end_s, row);
        bars_.push_back({life, row});
    }
    frame_.reset();
}

void TrackBars::add_piece(const Bar& bar, std::vector<std::size_t>& last_pieces, double pixel_s) {
    const TrackLife& life = bar.life;
    Piece piece{{life.start_s, std::max(life.end_s, life.start_s + 2 * pixel_s)},
                bar.row % view_.rows,
                life.id,
                life.verdict == Judgement::rejected};
    std::size_t& last = last_pieces[static_cast<std::size_t>(piece.row)];
    if (last < view_.pieces.size() && piece.span.from_s < view_.pieces[last].span.to_s + pixel_s) {
        Piece& before = view_.pieces[last];
        piece.span.from_s = before.span.to_s + pixel_s;
        if (piece.span.length_s() < 3 * pixel_s) {
            if (before.span.length_s() < 6 * pixel_s) before.id = 0;
            before.is_rejected = before.is_rejected && piece.is_rejected;
            before.span.to_s = std::max(before.span.to_s, piece.span.to_s);
            return;
        }
    }
    last = view_.pieces.size();
    view_.pieces.push_back(piece);
}

const TrackBars::View& TrackBars::view(const Frame& frame) {
    if (frame_ == frame) return view_;
    frame_ = frame;
    const auto is_shown = [&](const Bar& bar) {
        return bar.life.end_s >= frame.span.from_s && bar.life.start_s <= frame.span.to_s;
    };
    view_.rows = 1;
    for (const Bar& bar : bars_) {
        if (bar.row >= view_.rows && is_shown(bar)) view_.rows = std::min(bar.row + 1, std::max(frame.most_rows, 1));
    }
    view_.pieces.clear();
    std::vector<std::size_t> last_pieces(static_cast<std::size_t>(view_.rows), SIZE_MAX);
    // First the changes from bin to bin.
    const double bins = std::floor((frame.span.to_s - frame.first_bin_s) / frame.bin_s) + 1;
    view_.counts.assign(static_cast<std::size_t>(bins) + 1, 0);
    const auto bin_at = [&](double time_s, double more) {
        return static_cast<std::size_t>(
            std::clamp(std::floor((time_s - frame.first_bin_s) / frame.bin_s) + more, 0.0, bins));
    };
    for (const Bar& bar : bars_) {
        if (is_shown(bar)) add_piece(bar, last_pieces, frame.pixel_s);
        if (bar.life.verdict == Judgement::rejected) continue;
        ++view_.counts[bin_at(bar.life.start_s, 0)];
        --view_.counts[bin_at(bar.life.end_s, 1)];
    }
    view_.counts.pop_back();
    std::partial_sum(view_.counts.begin(), view_.counts.end(), view_.counts.begin());
    view_.highest_count = *std::max_element(view_.counts.begin(), view_.counts.end());
    return view_;
}

const TrackLife* TrackBars::nearest(double time_s, int row, double reach_s) const {
    const TrackLife* found = nullptr;
    for (const Bar& bar : bars_) {
        if (bar.life.start_s > time_s + reach_s) break;
        const double away_s = std::max({bar.life.start_s - time_s, time_s - bar.life.end_s, 0.0});
        if (away_s > reach_s || bar.row % view_.rows != row) continue;
        found = &bar.life;
        reach_s = away_s;
        if (away_s == 0) break;
    }
    return found;
}

std::optional<int> TrackBars::row_of_track(int id) const {
    const auto found = std::find_if(bars_.begin(), bars_.end(), [id](const Bar& bar) { return bar.life.id == id; });
    return found != bars_.end() ? std::optional(found->row % view_.rows) : std::nullopt;
}

}  // namespace vs
