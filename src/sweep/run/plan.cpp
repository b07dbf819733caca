#include "src/sweep/run/plan.hpp"

#include <algorithm>
#include <bit>

#include "nbodymark/core/quantity.hpp"
#include "src/sweep/timing/buffers.hpp"

namespace nbodymark {
namespace {

class Planner {
 public:
  Planner(const SweepRequest& request, const SweepBackendKind& backend,
          const Arrangement& arrangement, double available_bytes, std::vector<std::string>& notes)
      : request_(request),
        variants_(request.variants),
        backend_(backend),
        notes_(notes),
        world_(static_cast<int>(arrangement.order.size())),
        group_size_(arrangement.group_size),
        available_bytes_(available_bytes) {}

  void add(const Task& task) {
    const Operation& operation = *task.operation;
    const Benchmark& benchmark = benchmark_of(operation);
    const RankRule rule = task.ranks.value_or(benchmark.ranks);
    if (lacks(operation, {}, request_.tasks_were_named)) return;
    if (const std::string reason = skip_reason(task, benchmark, rule); !reason.empty())
      return leave_out(fmt::format("{} {}", operation.imb_name, reason), request_.tasks_were_named);
    const std::vector<Reduction> reductions =
        operation.reduces ? variants_.reductions : std::vector{Reduction::none};
    const bool one_type = task.types.size() == 1;
    const bool one_reduction = reductions.size() == 1;
    std::vector<int> counts;
    for (const auto& [ranks, bytes] : task.bytes_by_ranks) counts.push_back(ranks);
    for (const int processes : counts.empty() ? process_counts(operation, rule) : counts) {
      const int ranks = processes * request_.backend.gpus;
      for (const DataType& type : task.types) {
        if (lacks(operation, {.type = type}, one_type)) continue;
        for (const Reduction reduction : reductions) {
          if (lacks(operation, {.reduction = reduction}, one_reduction) ||
              lacks(operation, {.type = type, .reduction = reduction}, one_type && one_reduction,
                    ranks))
            continue;
          for (const int root : roots(operation, ranks))
            add_series({.benchmark = &benchmark,
                        .operation = &operation,
                        .method = task.method,
                        .processes = processes,
                        .ranks = ranks,
                        .type = type,
                        .reduction = reduction,
                        .root = root,
                        .groups = variants_.uses_all_ranks ? world_ / processes : 1,
                        .reports_each_group = variants_.reports_each_group},
                       task);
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

  bool lacks(const Operation& operation, const Call& call, bool asked, int ranks = 1) {
    const std::string what = backend_.lacks(operation, call, ranks);
    if (!what.empty())
      leave_out(fmt::format("transport {} lacks {}", request_.backend.transport_name(), what),
                asked);
    return !what.empty();
  }

  /// Why it cannot run as asked; empty if it can.
  [[nodiscard]] std::string skip_reason(const Task& task, const Benchmark& benchmark,
                                        RankRule rule) const {
    const int gpus = request_.backend.gpus;
    if ((rule == RankRule::two || rule == RankRule::pairs || task.operation->one_sided) &&
        world_ < 2)
      return "needs 2 ranks, and this run has 1";
    const auto ranks = static_cast<unsigned>(group_size_.value_or(world_) * gpus);
    if (rule == RankRule::power_of_two && !std::has_single_bit(ranks))
      return fmt::format("needs a number of ranks that is a power of two, not {}", ranks);
    if (benchmark.in_steps && (gpus > 1 || task.method.batch_calls > 1))
      return "has steps that cannot be batched; leave out -g and -m above 1";
    if (!benchmark.has_in_place && task.method.in_place.back()) return "cannot run in place";
    return "";
  }

  /// The fewest, twice that, and so on, and then all.
  [[nodiscard]] std::vector<int> process_counts(const Operation& operation, RankRule rule) const {
    if (rule == RankRule::two) return {2};
    std::vector<int> counts;
    const auto add = [&](int count) {
      if (rule == RankRule::pairs) count -= count % 2;
      if (rule == RankRule::power_of_two) count = static_cast<int>(std::bit_floor<unsigned>(count));
      if (count > (operation.one_sided ? 1 : 0) && std::ranges::count(counts, count) == 0)
        counts.push_back(count);
    };
    for (std::int64_t count =
             variants_.fewest_processes.value_or(variants_.default_fewest_processes);
         !group_size_ && count < world_; count *= 2) {
      const bool holds_root = !operation.rooted || variants_.root < count * request_.backend.gpus;
      if (holds_root || variants_.fewest_processes) add(static_cast<int>(count));
    }
    add(group_size_.value_or(world_));
    return counts;
  }

  [[nodiscard]] std::vector<int> roots(const Operation& operation, int ranks) const {
    if (!operation.rooted) return {0};
    if (variants_.root >= ranks) {
      throw usage_error("the root is {}, but {} runs on {}, numbered from 0", variants_.root,
                        operation.imb_name, counted(ranks, "rank"));
    }
    std::vector<int> roots{variants_.root};
    for (int root = 1; variants_.all_roots && root < ranks; ++root) roots.push_back(root);
    return roots;
  }

  void add_series(const Series& series, const Task& task) {
    const auto* replay = std::get_if<Replay>(&request_.mode);
    if (replay == nullptr) return add_sizes(plan.emplace_back(series), task);
    for (const std::uint64_t bytes : replay->tensor_bytes) {
      if (bytes > 0 && bytes % series.type.bytes == 0) continue;
      throw usage_error("--tensors lists bytes, and {} is not 1 or more whole elements of {}",
                        bytes, series.type.name);
    }
    for (const std::uint64_t threshold_bytes : replay->fusion_bytes) {
      plan.emplace_back(series).fusion_bytes = threshold_bytes;
      add_sizes(plan.back(), task);
    }
  }

  /// As in "3 GiB for each rank, more than the 1 GiB that -mem allows"; empty if it fits.
  [[nodiscard]] std::string excess(const Series& series, const Size& size) const {
    const SizeChoice& sizes = request_.sizes;
    const auto over = [](double bytes, const char* what, double limit_bytes, const char* limit) {
      return fmt::format("{} {}, more than the {} that {}", format_bytes(bytes), what,
                         format_bytes(limit_bytes), limit);
    };
    const double own_bytes = buffer_bytes_needed(series, size);
    if (sizes.memory_limit_bytes && own_bytes > *sizes.memory_limit_bytes)
      return over(own_bytes, "for each rank", *sizes.memory_limit_bytes, "-mem allows");
    const double total_bytes = static_cast<double>(series.block_bytes(size)) *
                               static_cast<double>(series.operation->total_blocks(series.ranks));
    if (sizes.largest_bytes && total_bytes > *sizes.largest_bytes)
      return over(total_bytes, "in one buffer", *sizes.largest_bytes, "-M allows");
    const double library_bytes =
        backend_.shares_memory_with_library() ? library_bytes_needed(series, size) : 0;
    if (own_bytes + library_bytes <= available_bytes_) return "";
    return over(own_bytes + library_bytes,
                library_bytes > 0 ? "for each rank, with MPI's own buffers" : "for each rank",
                available_bytes_, "is available");
  }

  void add_sizes(Series& series, const Task& task) {
    const SizeChoice& sizes = request_.sizes;
    const std::string_view name = series.operation->imb_name;
    if (!series.operation->moves_data()) return series.sizes.push_back({});
    if (series.benchmark->has_one_size) return series.sizes.push_back({1, series.type.bytes});
    for (const std::uint64_t bytes :
         task.bytes_by_ranks.empty() ? sizes.bytes : task.bytes_by_ranks.at(series.processes)) {
      const std::optional<Size> size = task.size_rule(series, bytes);
      if (!size) continue;
      const std::string needs = excess(series, *size);
      if (needs.empty()) {
        if (!lacks(*series.operation,
                   {nullptr, nullptr, size->block_elements, series.type, series.reduction},
                   sizes.must_fit || series.sizes.empty(), series.ranks))
          series.sizes.push_back(*size);
        continue;
      }
      if (sizes.must_fit || series.sizes.empty())
        throw usage_error("{} of {} bytes on {} needs {}", name, bytes,
                          counted(series.ranks, "rank"), needs);
      if (series.too_large.empty()) {
        leave_out(fmt::format("{} on {} from {} bytes up, which needs {}", name,
                              counted(series.ranks, "rank"), bytes, needs),
                  false);
      }
      series.too_large.push_back(*size);
    }
    if (series.sizes.empty())
      throw usage_error("every size is below one element of {}; give larger sizes",
                        series.type.name);
  }

  const SweepRequest& request_;
  const Variants& variants_;
  const SweepBackendKind& backend_;
  std::vector<std::string>& notes_;
  int world_;
  std::optional<int> group_size_;
  double available_bytes_;
};

}  // namespace

std::vector<Series> plan_sweep(const SweepRequest& request, const SweepBackendKind& backend,
                               const Arrangement& arrangement, double available_bytes,
                               std::vector<std::string>& notes) {
  Planner planner(request, backend, arrangement, available_bytes, notes);
  for (const Task& task : request.tasks) planner.add(task);
  if (std::ranges::any_of(planner.plan, [](const Series& series) {
        return series.method.timing == "pipelined" &&
               series.operation->bus_factor(series.ranks) == 0;
      })) {
    notes.emplace_back(
        "on one rank no data crosses a link, so the bus bandwidth is 0, and algbw times at most a "
        "local copy. Start more ranks with mpirun, or give -g");
  }
  if (planner.plan.empty() && !request.profile_file)
    throw usage_error("nothing is left to run: {}", join(notes, "; "));
  return planner.plan;
}

std::uint64_t rows_of(const Series& series, std::uint64_t cycles) {
  return cycles * series.sizes.size() * series.method.in_place.size() *
             (series.reports_each_group ? series.groups : 1) +
         series.too_large.size();
}

}  // namespace nbodymark
