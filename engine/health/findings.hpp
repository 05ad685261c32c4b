// Keeps findings while they hold, and tells the user of each once.
#pragma once

#include <memory>
#include <vector>

#include "core/results/finding.hpp"
#include "core/results/losses.hpp"
#include "io/source/source.hpp"

namespace vs {

struct Moment;
struct Scene;

using Findings = std::vector<Finding>;

/// Above this share of changed pixels, a camera mostly shows noise or a change of light.
inline constexpr double noisy_share = 0.05;

/// As docs/diagnosis.md and Python give it, such as "no_frames".
const char* name_of(Finding::Kind kind);
/// After the place of its camera in the scene file, or the scene's title.
std::string describe(const Scene& scene, const Finding& finding);

/// Warns of each change of the rig, and of each finding, once. One that comes and goes is told again only after ten
/// minutes away. A live run has no end to wait for, so it is also told each time that watching stops and starts, and
/// when a limit first drops something.
class Warner {
public:
    explicit Warner(Warn warn) : warn_(std::move(warn)) {}

    /// It costs nothing while it is given the same list.
    void tell(const Scene& scene, const std::shared_ptr<const Findings>& findings);
    void tell(const Moment& moment);
    /// The changes of the rig up to that serial need no telling.
    void skip_changes(std::uint64_t serial) { told_change_ = serial; }

private:
    struct Told {
        Finding finding;
        double held_s = 0;  ///< When it last held.
    };

    void tell_of_losses(const Moment& moment);

    Warn warn_;
    double now_s_ = 0;
    std::shared_ptr<const Findings> last_;
    std::vector<Told> told_;
    Dropped told_of_;                ///< Each count as it was when it was told.
    std::uint64_t told_change_ = 0;  ///< The serial of the last change of the rig.
    bool is_blinded_ = false;
    double unwatched_before_s_ = 0;  ///< Before the present lapse.
};

}  // namespace vs
