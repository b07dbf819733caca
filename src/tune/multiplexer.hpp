#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "src/sweep/backends/backend.hpp"
#include "src/tune/heap.hpp"

namespace nbodymark {

/// One way to do an operation.
struct Candidate {
  std::string name;
  Communicator processes;  ///< that its backend runs on
  std::unique_ptr<SweepBackend> backend;
  /// For a library whose choice is global: on before each loop of calls, and off after it.
  std::function<void(bool on)> set_active = [](bool) {};
};

/// Collective. Connects the default algorithm on its own communicator, like every other candidate.
inline Candidate connect_candidate(std::string name, SweepBackendKind& kind,
                                   const Communicator& team) {
  const Communicator own = team.split(0).value();
  return {std::move(name), own, kind.connect(own)};
}

/// Passes the calls on to one candidate at a time, so that all run on the same buffers: where
/// buffers lie can change a time by a tenth.
class Multiplexer final : public SweepBackend {
 public:
  explicit Multiplexer(std::vector<Candidate>& candidates)
      : candidates_(candidates), current_(&candidates.front()) {}

  void connect(std::size_t candidate) { current_ = &candidates_.at(candidate); }

  /// Returns the error with which the library refused one of `calls`; empty if it took them all.
  std::string try_out(const Action& calls) {
    refusal_ = "";
    calls();
    return std::exchange(refusal_, std::nullopt).value_or("");
  }

  [[nodiscard]] BackendRules rules() const override { return current_->backend->rules(); }
  Memory& memory(int local_rank) override { return candidates_[0].backend->memory(local_rank); }
  void select(const Operation& operation, const Messaging& messaging) override {
    for (const Candidate& candidate : candidates_) candidate.backend->select(operation, messaging);
  }
  void open() override {
    if (is_cold) return_freed_pages();
    current_->set_active(true);
  }
  void close() override { current_->set_active(false); }
  void run(std::span<const Call> calls) override {
    try {
      current_->backend->run(calls);
    } catch (const Error& error) {
      if (!refusal_) throw;
      refusal_ = error.what();
    }
  }
  void run_as_group(const Action& calls) override { current_->backend->run_as_group(calls); }
  void wait() override { current_->backend->wait(); }
  void mark_progress(const Action& on_progress) override {
    current_->backend->mark_progress(on_progress);
  }
  Action record(const Action& calls) override { return current_->backend->record(calls); }

  bool is_cold = false;  ///< for the first call of each loop

 private:
  std::vector<Candidate>& candidates_;
  Candidate* current_;
  std::optional<std::string> refusal_;  ///< during try_out()
};

}  // namespace nbodymark
