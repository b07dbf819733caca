#include "src/sweep/frontends/flags.hpp"

#include <utility>

#include "nbodymark/core/names.hpp"
#include "nbodymark/core/quantity.hpp"

namespace nbodymark {

using Text = const std::string&;

void add_own_flags(CommandLine& line, SweepRequest& request, std::string timeout_names) {
  line.option("--transport", "NAME", "the library that moves the data: mpi, cuda-mpi or nccl",
              [&](Text name, Text flag) {
                request.backend.transport = row_named(kTransports, name, flag).id;
              });
  line.option(
      "--trials", "K",
      "repeats of the whole sweep [1]; with --tune and --guidelines, the initial rounds [9]",
      [&](Text count, Text flag) { request.trials = parse_count(count, flag, 1, 1'000'000); });
  add_session_flags(line, request.session, std::move(timeout_names));
}

void add_fixed_flags(CommandLine& line, std::string_view tool, std::span<const FixedFlag> flags) {
  line.section(fmt::format("{} flags that are accepted only with these values", tool));
  for (const FixedFlag& fixed : flags) {
    line.option(std::string(fixed.names), std::string(split(fixed.values, ' ').front()), "",
                [tool, fixed](Text value, Text) {
                  if (is_among(lower_case(trim(value)), fixed.values)) return;
                  std::string_view name = split(fixed.names, ',').front();
                  if (name.starts_with("--")) name.remove_prefix(1);
                  throw usage_error("{} {} may only be {} here, not {}", tool, name,
                                    split(fixed.values, ' ').front(), quote_for_message(value));
                });
  }
}

bool takes_text(std::string_view argument) {
  return is_among(
      argument,
      "--label --output --tune --tensors --msglen -msglen --input -input -J --output_file");
}

void refuse_unsupported(std::span<const std::string> arguments, std::string_view tool,
                        std::string_view flags) {
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string_view word = split(arguments[at], '=').front();
    if ((at == 0 || !takes_text(arguments[at - 1])) && !word.empty() && is_among(word, flags))
      throw usage_error("{} {} is not supported; see --help", tool, word);
  }
}

}  // namespace nbodymark
