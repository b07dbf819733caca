#pragma once

#include <cstddef>
#include <functional>
#include <vector>

// Who is faster, as functions of timings alone.
namespace nbodymark {

/// One candidate at one size, by round. Empty if it cannot run there, or gave wrong data.
struct Times {
  std::vector<double> typical_us;  ///< of a call, at its slowest rank
  std::vector<double> mean_us;     ///< over calls and ranks, so with any stalls
};

/// All candidates are screened. Those that look good are confirmed on new rounds, and a gain is
/// quoted from a last set, which chose nothing. In a cold round, a call's temporary buffers lie on
/// new pages.
enum class TuningStage { screen, confirm, cold, gain };

inline constexpr std::size_t kDefault = 0;
inline constexpr std::size_t kControl = 1;  ///< the default again
inline constexpr std::size_t kFirstCandidate = 2;

inline constexpr int kConfirmingRounds = 31;
inline constexpr double kLeastGain = 1.1;
/// That noise alone gives any finding in a whole run.
inline constexpr double kFamilyAlpha = 0.05;

/// A candidate and a size, by their numbers.
struct Entry {
  std::size_t candidate;
  std::size_t size;

  auto operator<=>(const Entry&) const = default;
};

/// Times the entries in shuffled rounds.
using TimeRounds = std::function<std::vector<Times>(TuningStage, const std::vector<Entry>&)>;

/// Round by round, so that drift cancels. Above 1, the alternative is faster.
std::vector<double> ratios(const std::vector<double>& alternative_us,
                           const std::vector<double>& baseline_us);

/// The sign test: the chance of at least that many heads in that many tosses.
double sign_test_p(int wins, int rounds);

/// By half of kLeastGain, in a third of the rounds or more.
bool is_promising(const Times& alternative, const Times& baseline);

/// The ratio of the medians, as it is printed; 0 if either has no times.
double quoted_gain(const Times& alternative, const Times& baseline);

/// Rivals, raced against the default and the control at one size. A alternative must beat both.
class CandidateRounds {
 public:
  CandidateRounds(const TimeRounds& time_rounds, TuningStage stage, std::size_t size,
                  const std::vector<Entry>& alternatives);

  [[nodiscard]] const Times& baseline() const { return times_[kDefault]; }
  [[nodiscard]] const Times& times(std::size_t alternative) const {
    return times_[kFirstCandidate + alternative];
  }

  /// The median over the rounds, against the faster of the two; 0 if it has no times.
  [[nodiscard]] double gain(std::size_t alternative) const;
  /// By kLeastGain, and no slower on the mean.
  [[nodiscard]] bool looks_faster(std::size_t alternative) const;
  /// And in so many rounds that noise would do it with at most that chance, which the alternatives
  /// and the control share.
  [[nodiscard]] bool wins(std::size_t alternative, double alpha) const;
  [[nodiscard]] bool is_no_slower(std::size_t alternative) const;
  [[nodiscard]] bool looks_slower(std::size_t alternative) const;

  // The same tests, of the control against the default.
  [[nodiscard]] bool control_looks_faster() const;
  [[nodiscard]] bool control_wins(double alpha) const;

 private:
  [[nodiscard]] double share_of(double alpha) const;

  std::vector<Times> times_;
};

}  // namespace nbodymark
