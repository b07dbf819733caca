#include "nbodymark/collective/plan.hpp"

#include <algorithm>

#include "nbodymark/collective/sizes.hpp"
#include "nbodymark/core/quantity.hpp"
#include "src/collective/buffers.hpp"

namespace nbodymark {
namespace {

class Planner {
 public:
  Planner(const SweepOptions& options, const FabricKind& fabric, double available_bytes,
          std::vector<std::string>& notes)
      : options_(options),
        fabric_(fabric),
        notes_(notes),
        limit_bytes_(
            std::min(available_bytes, options.memory_limit_bytes.value_or(available_bytes))) {}

  void add(const Operation& operation, int world) {
    const bool asked = !options_.operations.empty();
    if (lacks({.operation = operation.id}, asked)) return;
    if (operation.id == OperationId::pingpong && world < 2) {
      leave_out("PingPong needs 2 ranks, and this launch has 1", asked);
      return;
    }
    for (const int processes : process_counts(operation, world)) {
      const int ranks = processes * options_.gpus;
      for (const DataType& type : types(operation)) {
        for (const Reduction reduction : reductions(operation)) {
          if (lacks({.operation = operation.id, .type = type, .reduction = reduction},
                    !options_.all_types && !options_.all_reductions, ranks))
            continue;
          for (const int root : roots(operation, ranks)) {
            add_series({&operation, processes, ranks, type, reduction, root});
          }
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

  bool lacks(const Call& call, bool asked, int ranks = 1) {
    const std::string what = fabric_.lacks(call, ranks);
    if (!what.empty())
      leave_out(fmt::format("transport {} lacks {}", options_.transport, what), asked);
    return !what.empty();
  }

  /// IMB's sub-tables: -npmin, twice that, and so on, and then all.
  [[nodiscard]] std::vector<int> process_counts(const Operation& operation, int world) const {
    if (operation.id == OperationId::pingpong) return {2};
    std::vector<int> counts;
    for (std::int64_t count =
             options_.fewest_processes.value_or(options_.format == Format::imb ? 2 : world);
         count < world; count *= 2) {
      const bool holds_root = !operation.rooted || options_.root < count * options_.gpus;
      if (holds_root || options_.fewest_processes) counts.push_back(static_cast<int>(count));
    }
    counts.push_back(world);
    return counts;
  }

  std::vector<DataType> types(const Operation& operation) {
    const DataType& usual =
        row_of(kDataTypes,
               options_.format == Format::imb && !operation.reduces ? TypeId::byte : TypeId::fp32);
    std::vector<DataType> types{options_.type.value_or(usual)};
    if (options_.all_types) types.assign(kDataTypes.begin() + 1, kDataTypes.end());
    std::erase_if(types, [&](const DataType& type) {
      return lacks({.operation = operation.id, .type = type}, !options_.all_types);
    });
    if (operation.sent == Blocks::none) return {usual};
    return types;
  }

  std::vector<Reduction> reductions(const Operation& operation) {
    if (!operation.reduces) return {Reduction::none};
    std::vector<Reduction> chosen;
    for (const auto& [reduction, name] : kReductions) {
      if (!options_.all_reductions && reduction != options_.reduction) continue;
      if (!lacks({.operation = operation.id, .reduction = reduction}, !options_.all_reductions))
        chosen.push_back(reduction);
    }
    return chosen;
  }

  [[nodiscard]] std::vector<int> roots(const Operation& operation, int ranks) const {
    if (!operation.rooted) return {0};
    if (options_.root >= ranks) {
      throw usage_error("-r {}: {} runs on {} rank(s), numbered from 0", options_.root,
                        operation.imb_name, ranks);
    }
    std::vector<int> roots{options_.root};
    for (int root = 1; options_.all_roots && root < ranks; ++root) roots.push_back(root);
    return roots;
  }

  void add_series(Series series) {
    for (const std::uint64_t bytes : options_.tensor_bytes) {
      if (bytes > 0 && bytes % series.type.bytes == 0) continue;
      throw usage_error("--tensors lists bytes, and {} is not 1 or more whole elements of {}",
                        bytes, series.type.name);
    }
    add_sizes(series);
    if (options_.fusion_bytes.empty()) plan.push_back(series);
    for (const std::uint64_t threshold_bytes : options_.fusion_bytes)
      plan.emplace_back(series).fusion_bytes = threshold_bytes;
  }

  void add_sizes(Series& series) {
    const Operation& operation = *series.operation;
    std::optional<std::size_t> previous;
    for (const std::uint64_t size : options_.sizes) {
      const std::size_t elements =
          block_elements_for(size, options_.format, operation, series.type, series.ranks);
      // IMB prints 1, 2 and 4 bytes of floats as one row, where nccl-tests repeats it.
      const bool merges = options_.format == Format::imb || operation.sent == Blocks::none;
      if (std::exchange(previous, elements) == elements && merges) continue;

      const double needed_bytes = buffer_bytes_needed(series, elements, options_);
      if (needed_bytes > limit_bytes_) {
        const std::string limit = fmt::format(
            "{} {}", format_bytes(limit_bytes_),
            limit_bytes_ == options_.memory_limit_bytes ? "that -mem allows" : "that is available");
        if (options_.sizes_were_asked ||
            elements == block_elements_for(options_.sizes.front(), options_.format, operation,
                                           series.type, series.ranks)) {
          throw usage_error("{} of {} bytes on {} rank(s) needs {} for each rank, more than the {}",
                            operation.imb_name, size, series.ranks, format_bytes(needed_bytes),
                            limit);
        }
        if (series.too_large.empty()) {
          leave_out(fmt::format("{} on {} rank(s) from {} bytes up, which needs more than the {}",
                                operation.imb_name, series.ranks, size, limit),
                    false);
        }
        series.too_large.push_back(elements);
      } else if (!lacks({operation.id, nullptr, nullptr, elements, series.type, series.reduction},
                        options_.sizes_were_asked, series.ranks)) {
        series.block_elements.push_back(elements);
      }
    }
  }

  const SweepOptions& options_;
  const FabricKind& fabric_;
  std::vector<std::string>& notes_;
  double limit_bytes_;
};

}  // namespace

std::vector<Series> plan_sweep(const SweepOptions& options, const FabricKind& fabric, int processes,
                               double available_bytes, std::vector<std::string>& notes) {
  Planner planner(options, fabric, available_bytes, notes);
  for (const Operation* operation : options.operations) planner.add(*operation, processes);
  for (const Operation& operation : operations()) {
    if (options.operations.empty()) planner.add(operation, processes);
  }
  return planner.plan;
}

}  // namespace nbodymark
