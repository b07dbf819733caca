// The table of a replayed training step, which is neither IMB's nor nccl-tests'.

#include "nbodymark/collective/printer.hpp"
#include "nbodymark/core/build_info.hpp"
#include "src/collective/fusion.hpp"
#include "src/collective/rows.hpp"

namespace nbodymark {
namespace {

class StepPrinter final : public Printer {
 public:
  explicit StepPrinter(const SweepOptions& options) : options_(options) {}

  std::string begin_sweep(std::span<const Series> /*plan*/) override {
    return fmt::format(
        "# nbodymark {}: a step's gradient exchange over {}, {} tensors of {} bytes in all\n"
        "#{:>6} {:>9} {:>6} {:>13} {:>6} {:>6} {:>13} {:>13} {:>7}\n",
        build_info().version, transport_name(options_), options_.tensor_bytes.size(),
        options_.sizes.front(), "ranks", "type", "redop", "fusion_bytes", "calls", "steps",
        "step_avg_ms", "step_max_ms", "wrong");
  }
  std::string begin_series(const Series& /*series*/) override { return ""; }
  std::string end_series(const Series& /*series*/, const Series* /*next*/) override { return ""; }

  std::string row(const Series& series, std::span<const CallResult> placements) override {
    const CallResult& result = placements.front();
    const std::uint64_t threshold_bytes = series.fusion_bytes.value();
    return fmt::format(
        "{:7} {:>9} {:>6} {:13} {:6} {:6} {:13.3f} {:13.3f} {:>7}\n", series.ranks,
        series.type.name, row_of(kReductions, series.reduction).name, threshold_bytes,
        fusion_groups(options_.tensor_bytes, threshold_bytes).size(), result.times.iterations,
        result.times.mean_us / 1e3, result.times.most_us / 1e3,
        result.wrong() ? std::to_string(*result.wrong()) : "N/A");
  }

 private:
  const SweepOptions& options_;
};

}  // namespace

std::unique_ptr<Printer> make_step_printer(const SweepOptions& options) {
  return std::make_unique<StepPrinter>(options);
}

}  // namespace nbodymark
