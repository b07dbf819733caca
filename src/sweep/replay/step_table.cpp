// The table of a replayed training step, which is neither IMB's nor nccl-tests'.

#include "nbodymark/core/build_info.hpp"
#include "nbodymark/core/names.hpp"
#include "src/sweep/replay/replay.hpp"

namespace nbodymark {
namespace {

class StepTable final : public Table {
 public:
  explicit StepTable(const RunDescription& run) : run_(run) {}

  std::string begin_sweep(std::span<const Series> /*plan*/) override {
    return fmt::format(
        "# nbodymark {}: a step's gradient exchange over {}, {} tensors of {} bytes in all\n"
        "#{:>6} {:>9} {:>6} {:>13} {:>6} {:>6} {:>13} {:>13} {:>7}\n",
        build_info().version, run_.transport, run_.tensor_bytes.size(), run_.sizes.front(), "ranks",
        "type", "redop", "fusion_bytes", "calls", "steps", "step_avg_ms", "step_max_ms", "wrong");
  }

  std::string row(const Series& series, std::span<const CallResult> placements) override {
    const CallResult& result = placements.front();
    const std::uint64_t threshold_bytes = series.fusion_bytes.value();
    return fmt::format("{:7} {:>9} {:>6} {:13} {:6} {:6} {:13.3f} {:13.3f} {:>7}\n", series.ranks,
                       series.type.name, row_of(kReductions, series.reduction).name,
                       threshold_bytes, fusion_groups(run_.tensor_bytes, threshold_bytes).size(),
                       result.times.iterations, result.times.mean_us / 1e3,
                       result.times.most_us / 1e3,
                       result.wrong() ? std::to_string(*result.wrong()) : "N/A");
  }

 private:
  const RunDescription& run_;
};

}  // namespace

std::unique_ptr<Table> make_step_table(const RunDescription& run) {
  return std::make_unique<StepTable>(run);
}

}  // namespace nbodymark
