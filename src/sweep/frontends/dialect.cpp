#include "src/sweep/frontends/dialect.hpp"

namespace nbodymark {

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
  method.times_first_half = operation.one_sided;
  method.slides_by_message = pipelined;
  method.waits_each_call = choices.blocking > 0;
  method.timed_barrier = choices.blocking == 1;
  if (operation.is_nonblocking() && !chosen.is_pure && !pipelined)
    method.overlap = OverlapRule::slowest_rank;
  const std::string& policy = choices.iteration_policy;
  method.repetitions.multiple_of_ranks =
      policy == "multiple_np" || (policy == "auto" && operation.rooted);
  if (policy == "off") method.iterations = method.repetitions.most;

  CaseOptions& options = method.options;
  if (choices.backend.gpus > 1) options.set(Option::gpus, choices.backend.gpus);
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
