#pragma once

#include <cstddef>
#include <functional>
#include <vector>

// Decides which candidate is faster, from timings alone.
namespace nbodymark {

/// One candidate at one size, by round. Empty if it cannot run there, or gave wrong data.
struct Times {
  std::vector<double> typical_us;  ///< of a call, at its slowest rank
  std::vector<double> mean_us;     ///< over calls and ranks, so with any stalls
};

/// The first stage times all candidates. Promising ones are confirmed on new rounds. The reported
/// gain comes from a last set of rounds, which played no part in the choice. In a cold round, a
/// call's temporary buffers lie on new pages.
enum class TuningStage { screen, confirm, cold, gain };

inline constexpr std::size_t kDefault = 0;
inline constexpr std::size_t kControl = 1;  ///< the default again
inline constexpr std::size_t kFirstCandidate = 2;

inline constexpr int kConfirmingRounds = 31;
inline constexpr double kLeastGain = 1.1;
/// The family-wise error rate of one run.
inline constexpr double kFamilyAlpha = 0.05;

/// A candidate and a size, by their numbers.
struct Entry {
  std::size_t candidate;
  std::size_t size;

  auto operator<=>(const Entry&) const = default;
};

/// Times the entries in shuffled rounds.
using TimeRounds = std::function<std::vector<Times>(TuningStage, const std::vector<Entry>&)>;

/// The speed-up in each round, so that drift cancels. Above 1, the alternative is faster.
std::vector<double> ratios(const std::vector<double>& alternative_us,
                           const std::vector<double>& baseline_us);

/// The p-value of the one-sided sign test, for that many wins in that many rounds.
double sign_test_p(int wins, int rounds);

/// Whether it leads by half of kLeastGain in at least a third of the rounds.
bool is_promising(const Times& alternative, const Times& baseline);

/// The ratio of the medians, as it is printed; 0 if either has no times.
double quoted_gain(const Times& alternative, const Times& baseline);

/// Compares alternatives with the default and the control at one size. A winner must beat both.
class CandidateRounds {
 public:
  CandidateRounds(const TimeRounds& time_rounds, TuningStage stage, std::size_t size,
                  const std::vector<Entry>& alternatives);

  [[nodiscard]] const Times& baseline() const { return times_[kDefault]; }
  [[nodiscard]] const Times& times(std::size_t alternative) const {
    return times_[kFirstCandidate + alternative];
  }

  /// The median speed-up over the faster of default and control; 0 if it has no times.
  [[nodiscard]] double gain(std::size_t alternative) const;
  /// Whether it is faster by kLeastGain, and no slower on the mean.
  [[nodiscard]] bool looks_faster(std::size_t alternative) const;
  /// Whether it also passes the sign test. `alpha` is split among the alternatives and the control.
  [[nodiscard]] bool wins(std::size_t alternative, double alpha) const;
  [[nodiscard]] bool is_no_slower(std::size_t alternative) const;
  [[nodiscard]] bool looks_slower(std::size_t alternative) const;

  // The same tests, for the control against the default.
  [[nodiscard]] bool control_looks_faster() const;
  [[nodiscard]] bool control_wins(double alpha) const;

 private:
  [[nodiscard]] double share_of(double alpha) const;

  std::vector<Times> times_;
};

}  // namespace nbodymark
