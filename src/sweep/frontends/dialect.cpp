#include "src/sweep/frontends/dialect.hpp"

namespace nbodymark {
namespace {

/// IMB-RMA holds its locks throughout, and IMB-EXT uses fences.
void set_one_sided_method(const Chosen& chosen, const Choices& choices, Method& method) {
  const Operation& operation = *chosen.operation;
  const Benchmark& benchmark = benchmark_of(operation);
  Messaging& messaging = method.messaging;
  method.clocks_each_call = false;
  if (!benchmark.all_are_origins || operation.is_windowed()) method.timed_ranks = TimedRanks::first;
  if (is_among(operation.name, "put get") || operation.is_windowed()) return;  // these are OSU's

  messaging.window_kind = WindowKind::create;
  messaging.aggregates = chosen.aggregates.value_or(benchmark.targets == Targets::all);
  if (messaging.aggregates) method.samples_calls = false;  // no call has a time of its own
  if (chosen.aggregates)
    method.options.set(Option::mode, messaging.aggregates ? "aggregate" : "non-aggregate");
  if (chosen.aggregates == false || operation.name == "window")
    method.repetitions.most = std::min(method.repetitions.most, choices.most_unaggregated_calls);
  if (operation.name == "accumulate_to_root") {
    messaging.fences = Fences::both_with_assertions;
  } else if (choices.peer_name == "IMB-EXT") {
    messaging.sync = Sync::fence;
    messaging.fences = Fences::closing_only;
    method.timed_ranks = TimedRanks::all;
  }
  if (operation.name == "truly_passive_put") {
    method.overlap = OverlapRule::target;
    method.waits_each_call = method.timed_barrier = true;
    method.barriers = 0;
  }
}

}  // namespace

std::vector<Chosen> modes_of(Chosen chosen, std::string_view program) {
  const bool uses_fences = program == "IMB-EXT";
  if (uses_fences && chosen.operation->name == "accumulate")
    chosen.operation = find_operation("accumulate_to_root");
  const std::string_view name = chosen.operation->name;
  const bool is_fenced =
      is_among(name, "unidir_put unidir_get bidir_put bidir_get accumulate_to_root");
  if (uses_fences && !is_fenced && name != "window")
    throw usage_error("IMB-EXT has no {}; IMB-RMA or IMB-MPI1 may have it",
                      chosen.operation->imb_name);
  if (!is_fenced &&
      !is_among(name,
                "put_local get_local accumulate get_accumulate fetch_and_op compare_and_swap"))
    return {chosen};
  return {{chosen.operation, false, uses_fences}, {chosen.operation, false, !uses_fences}};
}

Chosen operation_named(std::string_view name) {
  constexpr std::string_view kPure = "_pure";
  const std::string folded = lower_case(trim(name));
  if (folded.ends_with("source"))
    throw usage_error("IMB's {} is not supported", quote_for_message(name));
  const bool is_pure = folded.ends_with(kPure);
  const Operation* operation =
      find_operation(folded.substr(0, folded.size() - (is_pure ? kPure.size() : 0)));
  if (operation == nullptr || (is_pure && !operation->is_nonblocking()))
    throw usage_error("{} is not one of {}", quote_for_message(name), list_names(operations()));
  return {operation, is_pure};
}

std::vector<DataType> Choices::types_for(const Operation& operation, TypeId default_type) const {
  if (operation.moves_data()) {
    if (const auto& type = operation.reduces ? reduced_type : moved_type) return {*type};
    if (!types.empty()) return types;
  }
  return {row_of(kDataTypes, default_type)};
}

Method method_for(const Chosen& chosen, const Choices& choices) {
  const Operation& operation = *chosen.operation;
  Method method = choices.method;
  const bool pipelined = method.timing == "pipelined";
  method.messaging = Messaging::of(operation, choices.window);
  method.clocks_each_call = pipelined ? choices.blocking == 3
                                      : operation.is_collective() &&
                                            (operation.moves_data() || operation.is_nonblocking());
  method.barriers = choices.sync || pipelined ? 1 : 0;
  method.samples_calls = !pipelined && (choices.session.output || choices.pairs);
  method.slides_by_message = pipelined;
  method.waits_each_call = choices.blocking > 0;
  method.timed_barrier = choices.blocking == 1;
  if (operation.is_nonblocking() && !chosen.is_pure && !pipelined)
    method.overlap = OverlapRule::slowest_rank;
  const std::string& policy = choices.iteration_policy;
  method.repetitions.multiple_of_ranks =
      policy == "multiple_np" || (policy == "auto" && operation.rooted);
  if (policy == "off") method.iterations = method.repetitions.most;
  method.shifts_overlapped_root = operation.name == "ireduce";
  if (operation.one_sided) set_one_sided_method(chosen, choices, method);

  CaseOptions& options = method.options;
  if (choices.backend.gpus > 1) options.set(Option::gpus, choices.backend.gpus);
  if (method.threads > 1) options.set(Option::threads, method.threads);
  if (method.registration != Registration::none)
    options.set(Option::registered,
                method.registration == Registration::local ? "local" : "symmetric");
  if (method.graph_launches > 0) options.set(Option::graph, method.graph_launches);
  if (method.batch_calls > 1) options.set(Option::aggregated_calls, method.batch_calls);
  if (choices.blocking == 1) options.set(Option::blocking);
  if (choices.blocking > 1) options.set(Option::blocking, choices.blocking);
  if (const auto& off = method.off_cache)
    options.set(Option::off_cache, fmt::format("{}:{}", off->cache_mib, off->line_bytes));
  if (method.root_shift && operation.rooted) options.set(Option::root_shift);
  if (!choices.sync && !pipelined) options.set(Option::no_sync);
  if (const auto& map = choices.map)
    options.set(Option::map, fmt::format("{}x{}", map->first, map->second));
  return method;
}

}  // namespace nbodymark
