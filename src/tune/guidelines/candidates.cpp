#include "src/tune/guidelines/candidates.hpp"

#include "src/tune/guidelines/replacements.hpp"

namespace nbodymark {
namespace {

/// The two buffers that all alternatives share, aligned as the operation's own are.
class Spares {
 public:
  explicit Spares(const Series& series)
      : alignment_bytes_(series.method.alignment_bytes),
        each_bytes_(series.total_bytes(series.sizes.back()) + series.ranks * series.type.bytes +
                    alignment_bytes_),
        both_(memory->allocate(2 * each_bytes_)) {}

  [[nodiscard]] std::byte* buffer(std::size_t number) const {
    void* first = both_.get() + number * each_bytes_;
    std::size_t room_bytes = each_bytes_;
    return static_cast<std::byte*>(std::align(alignment_bytes_, 1, first, room_bytes));
  }

  const std::shared_ptr<Memory> memory = make_host_memory();

 private:
  std::size_t alignment_bytes_;
  std::size_t each_bytes_;
  Buffer both_;
};

/// Makes other calls in the operation's place.
class ReplacingBackend final : public SweepBackend {
 public:
  using Calls = std::function<void(MpiRank&, const Call&)>;

  ReplacingBackend(const Communicator& processes, std::shared_ptr<Spares> spares, Calls calls)
      : mpi_(processes), spares_(std::move(spares)), calls_(std::move(calls)) {}

  [[nodiscard]] BackendRules rules() const override { return kMpiRules; }
  Memory& memory(int /*local_rank*/) override { return *spares_->memory; }
  void select(const Operation& operation, const Messaging& messaging) override {
    mpi_.select(operation, messaging);
  }
  void run(std::span<const Call> calls) override { calls_(mpi_, calls.front()); }
  void wait() override {}

 private:
  MpiRank mpi_;
  std::shared_ptr<Spares> spares_;
  Calls calls_;
};

}  // namespace

std::vector<Candidate> replacements_as_candidates(const Series& series, const Communicator& team) {
  const Operation& operation = *series.operation;
  const auto spares = std::make_shared<Spares>(series);
  std::byte* const spare = spares->buffer(0);
  std::byte* const other_spare = spares->buffer(1);
  const Communicator own = team.split(0).value();
  std::vector<Candidate> alternatives;
  const auto add = [&](std::string_view name, const ReplacingBackend::Calls& calls) {
    alternatives.push_back(
        {std::string(name), own, std::make_unique<ReplacingBackend>(own, spares, calls)});
  };
  for (const Replacement& replacement : replacements()) {
    if (replacement.operation != operation.name) continue;
    add(replacement.name,
        [&replacement, with = Emulation{.spare = spare, .other_spare = other_spare}](
            MpiRank& mpi, const Call& call) mutable {
          with.prepare(mpi, call);
          replacement.mpi_calls(with);
        });
  }
  for (std::size_t pieces = 2; pieces <= std::size_t{1} << kSplits; pieces *= 2) {
    add(fmt::format("{}_pieces", pieces), [=, &operation](MpiRank& mpi, const Call& call) {
      call_in_pieces(mpi, operation, call, pieces, spare, other_spare);
    });
  }
  return alternatives;
}

}  // namespace nbodymark
