#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "nbodymark/session/session.hpp"
#include "src/nbody/verify/agreement.hpp"

namespace nbodymark {

/// A case, and the copies of it that this rank takes part in.
struct CaseCopies {
  Case shape;
  std::vector<Case> own;  ///< only a rank with several processors has several, and they take turns
  // Set by TrialRunner::prepare.
  std::vector<Preparation> preparations;  ///< by own copy
  std::uint64_t steps = 0;
  double lag_seconds = 0;  ///< a bound on one healthy copy's wait for another
};

/// Runs a case on all its copies at once. Every call is collective over the workers.
class TrialRunner {
 public:
  TrialRunner(Session& session, const Communicator& workers, const NbodyOptions& options,
              const BodySource& source);

  /// The most copies that a rank has.
  [[nodiscard]] std::size_t turns(const CaseCopies& copies) const;

  /// If `steps` is 0, all copies take the slowest one's count, so that their hashes can be
  /// compared.
  void prepare(CaseCopies& copies, std::uint64_t steps);

  /// Returns a result for each copy, by turn and then by rank. With `kept`, the root gets the
  /// first copy's states in it.
  std::vector<CopyResult> run_trial(const CaseCopies& copies, std::uint64_t trial,
                                    KeptRun* kept = nullptr);

  /// Runs `work` on the ranks of every copy, while the others sleep.
  void on_its_ranks(const Case& shape, double lag_seconds,
                    const std::function<void(const CaseContext&)>& work);

  /// Runs `work`. If the caller chose the copy's GPU, an error of CUDA is kept instead of thrown,
  /// and that GPU's later work is skipped.
  void attempt(const Case& copy, const std::function<void()>& work);
  [[nodiscard]] const std::map<int, std::string>& gpu_errors() const { return gpu_errors_; }

 private:
  /// Runs `work` while this rank's other GPUs are kept busy.
  void with_gpus_loaded(const std::vector<Case>& own, std::size_t turn,
                        const std::function<void()>& work);
  void take_turn(const CaseCopies& copies, std::size_t turn, double lag_seconds,
                 const std::function<void(const CaseContext&)>& work);

  Session& session_;
  Communicator workers_;
  std::vector<int> worker_ranks_;  ///< the job's
  const NbodyOptions& options_;
  const BodySource& source_;
  Communicator copy_;
  PowerReader power_;
  std::map<int, std::optional<Communicator>> subgroups_;  ///< the copy's first k ranks, by k
  std::map<std::pair<const Backend*, int>, std::unique_ptr<Transport>> transports_;
  std::map<int, std::string> gpu_errors_;  ///< by ordinal
};

}  // namespace nbodymark
