// The CPU's loops over the maths in core/. Each does what the Backend function of its name promises.
#pragma once

#include <functional>

#include "core/backend/backend.hpp"

/// Compiles a loop for several vector widths, and picks one when the program starts. Sanitizers start too late
/// for that choice.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define VS_VECTORISED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define VS_VECTORISED
#endif

namespace vs::cpu {

/// Calls `work(begin, end)` on all cores, for ranges of about `grain` items or more that together cover 0..count.
void run_ranges(int count, int grain, const std::function<void(int, int)>& work);

template <class Work>
void for_each_index(int count, int grain, const Work& work) {
    run_ranges(count, grain, [&work](int begin, int end) {
        for (int index = begin; index < end; ++index) work(index);
    });
}

void hold(std::span<const MotionJob> jobs, std::span<const Hold> holds);
void find_motion(MotionModel model, std::span<const MotionJob> jobs);
void project_consensus(std::span<const View> views, int min_cameras, const Volume& volume);
void project_rays(std::span<const View> views, float attenuation, const Volume& volume);
void match_evidence(std::span<const FaintView> views, std::span<Loudness> loudness);
void project_faint(std::span<const FaintView> views, const FaintSearch& search, const Volume& volume);
void probe(std::span<const FaintView> views, std::span<const Probe> probes, std::span<Posterior> posteriors);
void clear(const Volume& volume);
void blur(const Volume& from, const BlurPass& pass, const Volume& to);
void fade(const Volume& present, const Volume& past, float keep, bool remember);
Histogram histogram(const Volume& volume);
std::size_t find_peaks(const Volume& volume, float floor, std::span<Peak> peaks);
void screen_peaks(std::span<const View> views, std::span<const Peak> peaks, Screening screening,
                  std::span<bool> may_be_real);
void paint(const SurfaceSet& set, const Volume& volume, std::span<const PaintJob> cameras);

}  // namespace vs::cpu
