#include <climits>

#include "src/sweep/tuning/replacements.hpp"
#include "src/sweep/tuning/schedule.hpp"
#include "src/sweep/tuning/search.hpp"
#include "src/sweep/tuning/tuning.hpp"

namespace nbodymark {
namespace {

constexpr std::size_t kSplits = 12;  // into 2 to 4096 pieces

/// Makes other calls in the operation's place.
class ReplacingFabric final : public Fabric {
 public:
  using Calls = std::function<void(MpiRank&, const Call&)>;

  ReplacingFabric(const Communicator& processes, Memory& memory, Calls calls)
      : mpi_(processes), memory_(memory), calls_(std::move(calls)) {}

  [[nodiscard]] FabricRules rules() const override { return kMpiRules; }
  Memory& memory(int /*local_rank*/) override { return memory_; }
  void select(const Operation& operation, const Messaging& messaging) override {
    mpi_.select(operation, messaging);
  }
  void run(std::span<const Call> calls) override { calls_(mpi_, calls.front()); }
  void wait() override {}

 private:
  MpiRank mpi_;
  Memory& memory_;
  Calls calls_;
};

/// The operation's replacements, and then its splits.
std::vector<Candidate> rivals_of(const Operation& operation, const Communicator& team,
                                 Memory& memory, std::byte* spare, std::byte* other_spare) {
  const Communicator own = team.split(0).value();
  std::vector<Candidate> rivals;
  const auto add = [&](std::string_view name, const ReplacingFabric::Calls& calls) {
    rivals.push_back(
        {std::string(name), own, std::make_unique<ReplacingFabric>(own, memory, calls)});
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
  return rivals;
}

/// A line for each size that a replacement wins, and one for each that the next size does.
std::vector<std::string> violation_lines(const Series& series, const Contest& contest,
                                         const std::vector<Violation>& violations) {
  std::map<std::pair<std::size_t, bool>, std::string> by_case;
  for (const Violation& found : violations) {
    const bool is_larger = found.winner.candidate == kDefault;
    const std::string winner =
        is_larger ? fmt::format("{} bytes", series.sizes[found.winner.size].named_bytes)
                  : contest.name_of(found.winner.candidate);
    std::string& line = by_case[{found.size, is_larger}];
    line +=
        line.empty()
            ? fmt::format("violation: {} on {} ranks, {} bytes, {:.2f} us: {} is {:.2f}x faster",
                          series.operation->imb_name, series.ranks,
                          series.sizes[found.size].named_bytes, found.usual_us, winner, found.gain)
            : fmt::format(", {} {:.2f}x", winner, found.gain);
  }
  std::vector<std::string> lines;
  lines.reserve(by_case.size());
  for (const auto& [where, line] : by_case) lines.push_back(line + '\n');
  return lines;
}

/// Replacements pass the whole vector as one count of bytes.
void leave_out_long_vectors(const Communicator& world, Series& series) {
  const auto is_too_long = [&](const Size& size) {
    return series.total_bytes(size) + series.ranks * series.type.bytes > INT_MAX;
  };
  if (std::erase_if(series.sizes, is_too_long) > 0 && world.is_root()) {
    print_note(fmt::format("skipped: {} on {} ranks from 2 GiB over all ranks",
                           series.operation->imb_name, series.ranks));
  }
}

}  // namespace

void check_guidelines(const Venue& venue, std::vector<Series> plan) {
  const Communicator& world = venue.session.job.world;
  for (Series& series : plan) leave_out_long_vectors(world, series);
  world.agree([&] { plan = for_contests(plan); });
  const std::shared_ptr<Memory> memory = make_host_memory();
  std::vector<std::string> lines;
  ControlRecord control;
  std::optional<std::pair<double, std::string>> worst;

  for_each_series(venue.session, plan, [&](const Series& series, const Communicator& team) {
    const std::size_t spare_bytes =
        series.total_bytes(series.sizes.back()) + series.ranks * series.type.bytes;
    const Buffer spare = memory->allocate(spare_bytes);
    const Buffer other_spare = memory->allocate(spare_bytes);
    auto rivals = rivals_of(*series.operation, team, *memory, spare.get(), other_spare.get());
    GuidelineField field{{}, rivals.size() - kSplits, kSplits};
    for (const Size& size : series.sizes) field.elements.push_back(size.block_elements);
    Contest contest(venue, team, series, "replacement", std::move(rivals));
    GuidelineOutcome outcome = find_violations(contest.race(), field, chance_for_each_size(plan));

    std::erase_if(outcome.violations, [&](const Violation& found) {
      return contest.was_wrong(found.winner.candidate);
    });
    std::ranges::copy(violation_lines(series, contest, outcome.violations),
                      std::back_inserter(lines));
    for (const Violation& found : outcome.violations)
      worst =
          std::max(worst, std::optional(std::pair(found.gain, describe_case(series, found.size))));
    control.add(series, contest, outcome.control_wins);
    if (!team.is_root()) return;
    for (const std::size_t candidate : contest.refused()) {
      print_warning(fmt::format("MPI refused the calls of {} in place of {} on {} ranks",
                                contest.name_of(candidate), series.operation->imb_name,
                                series.ranks));
    }
  });

  if (!world.is_root()) return;
  const std::string headline =
      worst ? fmt::format("Guidelines are broken {} time(s); the worst is {}, by {:.2f}x.\n",
                          lines.size(), worst->second, worst->first)
            : "No guideline is broken.\n";
  venue.session.print(headline + control.text() + join(lines, ""));
}

}  // namespace nbodymark
