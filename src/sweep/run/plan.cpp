#include "src/sweep/run/plan.hpp"

#include <algorithm>

#include "nbodymark/core/quantity.hpp"
#include "src/sweep/timing/buffers.hpp"

namespace nbodymark {
namespace {

class Planner {
 public:
  Planner(const SweepRequest& request, const FabricKind& fabric, double available_bytes,
          std::vector<std::string>& notes)
      : request_(request),
        variants_(request.variants),
        fabric_(fabric),
        notes_(notes),
        limit_bytes_(std::min(available_bytes,
                              request.sizes.memory_limit_bytes.value_or(available_bytes))) {}

  void add(const Task& task, int world) {
    const Operation& operation = *task.operation;
    const Benchmark& benchmark = benchmark_of(operation);
    if (lacks(benchmark, {}, request_.tasks_were_named)) return;
    if (benchmark.on_two_ranks && world < 2) {
      return leave_out(fmt::format("{} needs 2 ranks, and this launch has 1", operation.imb_name),
                       request_.tasks_were_named);
    }
    const std::vector<Reduction> reductions =
        operation.reduces ? variants_.reductions : std::vector{Reduction::none};
    const bool one_type = task.types.size() == 1;
    const bool one_reduction = reductions.size() == 1;
    for (const int processes :
         benchmark.on_two_ranks ? std::vector{2} : process_counts(operation, world)) {
      const int ranks = processes * request_.fabric.gpus;
      for (const DataType& type : task.types) {
        if (lacks(benchmark, {.type = type}, one_type)) continue;
        for (const Reduction reduction : reductions) {
          if (lacks(benchmark, {.reduction = reduction}, one_reduction) ||
              lacks(benchmark, {.type = type, .reduction = reduction}, one_type && one_reduction,
                    ranks))
            continue;
          for (const int root : roots(operation, ranks))
            add_series(
                {&benchmark, &operation, task.method, processes, ranks, type, reduction, root},
                task.size_rule);
        }
      }
    }
  }

  std::vector<Series> plan;

 private:
  void leave_out(const std::string& reason, bool asked) {
    if (asked) throw usage_error("{}", reason);
    const std::string note = "skipped: " + reason;
    if (std::ranges::find(notes_, note) == notes_.end()) notes_.push_back(note);
  }

  bool lacks(const Benchmark& benchmark, const Call& call, bool asked, int ranks = 1) {
    const std::string what = fabric_.lacks(benchmark, call, ranks);
    if (!what.empty())
      leave_out(fmt::format("transport {} lacks {}", request_.fabric.transport, what), asked);
    return !what.empty();
  }

  /// The fewest, twice that, and so on, and then all.
  [[nodiscard]] std::vector<int> process_counts(const Operation& operation, int world) const {
    std::vector<int> counts;
    for (std::int64_t count = variants_.fewest_processes.value_or(variants_.usual_fewest_processes);
         count < world; count *= 2) {
      const bool holds_root = !operation.rooted || variants_.root < count * request_.fabric.gpus;
      if (holds_root || variants_.fewest_processes) counts.push_back(static_cast<int>(count));
    }
    counts.push_back(world);
    return counts;
  }

  [[nodiscard]] std::vector<int> roots(const Operation& operation, int ranks) const {
    if (!operation.rooted) return {0};
    if (variants_.root >= ranks) {
      throw usage_error("-r {}: {} runs on {} rank(s), numbered from 0", variants_.root,
                        operation.imb_name, ranks);
    }
    std::vector<int> roots{variants_.root};
    for (int root = 1; variants_.all_roots && root < ranks; ++root) roots.push_back(root);
    return roots;
  }

  void add_series(const Series& series, SizeRule rule) {
    if (!request_.replay) return add_sizes(plan.emplace_back(series), rule);
    for (const std::uint64_t bytes : request_.replay->tensor_bytes) {
      if (bytes > 0 && bytes % series.type.bytes == 0) continue;
      throw usage_error("--tensors lists bytes, and {} is not 1 or more whole elements of {}",
                        bytes, series.type.name);
    }
    for (const std::uint64_t threshold_bytes : request_.replay->fusion_bytes) {
      plan.emplace_back(series).fusion_bytes = threshold_bytes;
      add_sizes(plan.back(), rule);
    }
  }

  void add_sizes(Series& series, SizeRule rule) {
    const SizeChoice& sizes = request_.sizes;
    const std::string_view name = series.operation->imb_name;
    if (!series.operation->moves_data()) return series.sizes.push_back({});
    for (const std::uint64_t bytes : sizes.bytes) {
      const std::optional<Size> size = rule(series, bytes);
      if (!size) continue;
      const double needed_bytes = buffer_bytes_needed(series, *size);
      if (needed_bytes <= limit_bytes_) {
        if (!lacks(*series.benchmark,
                   {nullptr, nullptr, size->block_elements, series.type, series.reduction},
                   sizes.must_fit, series.ranks))
          series.sizes.push_back(*size);
        continue;
      }
      const std::string limit = fmt::format(
          "{} {}", format_bytes(limit_bytes_),
          limit_bytes_ == sizes.memory_limit_bytes ? "that -mem allows" : "that is available");
      if (sizes.must_fit || series.sizes.empty()) {
        throw usage_error("{} of {} bytes on {} rank(s) needs {} for each rank, more than the {}",
                          name, bytes, series.ranks, format_bytes(needed_bytes), limit);
      }
      if (series.too_large.empty()) {
        leave_out(fmt::format("{} on {} rank(s) from {} bytes up, which needs more than the {}",
                              name, series.ranks, bytes, limit),
                  false);
      }
      series.too_large.push_back(*size);
    }
  }

  const SweepRequest& request_;
  const Variants& variants_;
  const FabricKind& fabric_;
  std::vector<std::string>& notes_;
  double limit_bytes_;
};

}  // namespace

std::vector<Series> plan_sweep(const SweepRequest& request, const FabricKind& fabric, int processes,
                               double available_bytes, std::vector<std::string>& notes) {
  Planner planner(request, fabric, available_bytes, notes);
  for (const Task& task : request.tasks) planner.add(task, processes);
  return planner.plan;
}

}  // namespace nbodymark
