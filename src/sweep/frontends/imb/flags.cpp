#include <algorithm>

#include "nbodymark/core/launcher.hpp"
#include "nbodymark/core/names.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/session/deadline.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/sweep/frontends/imb/table.hpp"

namespace nbodymark {
namespace {

using Text = const std::string&;

bool parse_switch(Text value, Text flag) {
  constexpr std::array<Named<bool>, 8> kWords{{{true, "on"},
                                               {false, "off"},
                                               {true, "1"},
                                               {false, "0"},
                                               {true, "yes"},
                                               {false, "no"},
                                               {true, "enable"},
                                               {false, "disable"}}};
  return row_named(kWords, value, flag).id;
}

std::string_view operations_of(std::string_view program) {
  if (program == "IMB-MPI1") {
    return "pingpong pingping sendrecv exchange allreduce reduce reduce_local reduce_scatter "
           "reduce_scatter_block allgather allgatherv gather gatherv scatter scatterv alltoall "
           "alltoallv bcast barrier";
  }
  if (program == "IMB-RMA") {
    return "unidir_put bidir_put unidir_get bidir_get put_local put_all_local one_put_all "
           "all_put_all one_get_all all_get_all exchange_put exchange_get accumulate "
           "get_accumulate fetch_and_op compare_and_swap truly_passive_put";
  }
  if (program == "IMB-EXT") return "window unidir_get unidir_put bidir_get bidir_put accumulate";
  if (program != "IMB-NBC") return "";
  return "ibcast iallgather iallgatherv igather igatherv iscatter iscatterv ialltoall ialltoallv "
         "ireduce ireduce_scatter iallreduce ibarrier";
}

DataType parse_type(std::string_view known, Text name, Text flag) {
  const std::string word = word_named(known, name, flag);
  if (word == "char") return kChar;
  return word == "int" ? row_of(kDataTypes, TypeId::int32) : row_named(kDataTypes, word, flag);
}

void read_names(Text path, Choices& choices) {
  const Deadline deadline(choices.session.timeout_seconds, is_first_copy(),
                          "timed out reading " + path);
  const std::string text = read_text_file(path, 1 << 20);
  const std::size_t before = choices.operations.size();
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view name = trim(split(take_line(rest), '#').front());
    if (!name.empty()) choices.operations.push_back(operation_named(name));
  }
  if (choices.operations.size() == before)
    throw usage_error("{} names no benchmark; write one on each line", path);
}

void add_selection_flags(CommandLine& line, Choices& choices) {
  line.list("--include", "NAME", "benchmarks to run before the others",
            [&](Text name, Text) { choices.included.push_back(operation_named(name)); });
  line.list("--exclude", "NAME", "benchmarks to leave out",
            [&](Text name, Text) { choices.excluded.push_back(operation_named(name)); });
  line.option("--input", "FILE", "a file of benchmarks to run, one on each line",
              [&](Text path, Text flag) { read_names(parse_path(path, flag), choices); });
  line.option("--multi", "0|1",
              "run groups of ranks at once, and print one row for all (0) or for each group (1)",
              [&](Text mode, Text flag) {
                choices.variants.reports_each_group = parse_int(mode, flag, 0, 1) == 1;
                choices.variants.uses_all_ranks = true;
              });
  line.option(
      "--map", "PxQ", "fill a P x Q matrix with the ranks by columns, and order them by its rows",
      [&](Text shape, Text flag) {
        const auto sides = split(shape, 'x');
        if (sides.size() != 2)
          throw usage_error("{}: {} is not PxQ, such as 4x2", flag, quote_for_message(shape));
        choices.map = {parse_int(sides[0], flag, 1), parse_int(sides[1], flag, 1)};
      });
  line.option("--data_type", "NAME",
              "the datatype of transfers: byte, char, int, float or double [byte]",
              [&](Text name, Text flag) {
                choices.moved_type = parse_type("byte char int float double", name, flag);
              });
  line.option("--red_data_type", "NAME",
              "the datatype of reductions: char, int, float or double [float]",
              [&](Text name, Text flag) {
                choices.reduced_type = parse_type("char int float double", name, flag);
              });
  line.option(
      "--window_size", "K", "messages in flight in Uniband and Biband [256]",
      [&](Text count, Text flag) { choices.window = parse_int(count, flag, 1, kLargestWindow); });
}

void add_flags(CommandLine& line, Choices& choices) {
  line.section("As in IMB");
  line.option("--npmin", "K", "ranks in the first sub-table, doubling up to all [2]",
              [&](Text count, Text flag) {
                choices.variants.fewest_processes = parse_int(count, flag, 1);
              });
  line.option("--msglog", "[A:]B", "message sizes of 0 and 2^A to 2^B bytes [0:22]",
              [&](Text exponents, Text) { choices.sizes.bytes = sizes_by_exponents(exponents); });
  line.list("--msgsize", "SIZE", "the message sizes, which run in this order",
            [&](Text size, Text flag) { choices.sizes.bytes.push_back(parse_size(size, flag)); });
  line.option("--zero_size", "on|off", "whether -msglog begins with 0 [on]",
              [&](Text value, Text flag) { choices.zero_size = parse_switch(value, flag); });
  line.option("--msglen", "FILE", "a file of message sizes, one on each line",
              [&](Text path, Text flag) { choices.sizes.file = parse_path(path, flag); });
  line.option("--iter", "K[,MIB[,K]]",
              "upper limits at each size on the calls, the MiB moved, and the non-aggregate calls "
              "[1000,40,100]",
              [&](Text caps, Text flag) {
                const auto parts = split(caps, ',');
                if (parts.size() > 3) throw usage_error("{}: give at most three numbers", flag);
                choices.method.repetitions.most = parse_count(parts[0], flag, 1, kMostCalls);
                if (parts.size() > 1)
                  choices.method.repetitions.volume_bytes = parse_count(parts[1], flag, 1, INT_MAX)
                                                            << 20;
                if (parts.size() > 2)
                  choices.most_unaggregated_calls = parse_count(parts[2], flag, 1, kMostCalls);
              });
  line.option("--iter_policy", "NAME",
              "how the number of calls is chosen: dynamic, multiple_np, auto or off [dynamic]",
              [&](Text name, Text flag) {
                choices.iteration_policy = word_named("dynamic multiple_np auto off", name, flag);
              });
  line.option("--warm_up", "on|off", "make untimed warm-up calls before each size [on]",
              [&](Text value, Text flag) {
                if (!parse_switch(value, flag)) choices.method.warmup_calls = 0;
              });
  line.option("--time", "S", "the time limit at each size, in seconds [10]",
              [&](Text seconds, Text flag) {
                choices.method.repetitions.seconds = parse_positive(seconds, flag);
              });
  line.option("--mem", "GIB",
              "the memory limit for a rank's buffers [what is available; 1 under IMB's names]",
              [&](Text gib, Text flag) {
                choices.sizes.memory_limit_bytes = parse_number(gib)
                                                       ? 0x1p30 * parse_positive(gib, flag)
                                                       : static_cast<double>(parse_size(gib, flag));
              });
  line.option(
      "--off_cache", "MIB[,LINE]",
      "move the buffers between calls to avoid a cache of this size and line length; -1 means 8,64",
      [&](Text cache, Text flag) {
        OffCache& off = choices.method.off_cache.emplace();
        const auto comma = cache.find(',');
        if (cache.substr(0, comma) != "-1")
          off.cache_mib = parse_positive(cache.substr(0, comma), flag);
        if (comma != std::string::npos)
          off.line_bytes = parse_int(cache.substr(comma + 1), flag, 8, 1 << 20);
        if (off.line_bytes % 8 != 0)
          throw usage_error("{}: a cache line must be a multiple of 8 bytes", flag);
      });
  line.option(
      "--root_shift", "on|off", "move the root to the next rank with each call [off]",
      [&](Text value, Text flag) { choices.method.root_shift = parse_switch(value, flag); });
  line.option("--sync", "on|off", "add an untimed barrier after each call [on]",
              [&](Text value, Text flag) { choices.sync = parse_switch(value, flag); });
  add_selection_flags(line, choices);
  // Stock IMB lacks -show_tail, and harnesses that pass it expect it to be ignored.
  static constexpr auto kFixed = std::to_array<FixedFlag>({{"--imb_barrier", "off 0 no disable"},
                                                           {"--msg_pause", "off 0 no disable"},
                                                           {"--contig_type", "base"},
                                                           {"--thread_level", "single"},
                                                           {"--mem_alloc_type", "cpu"},
                                                           {"--show_tail", "yes no"}});
  add_fixed_flags(line, "IMB's", kFixed);
}

void settle(Choices& choices) {
  if (!choices.map) return;
  choices.variants.arrange = [map = *choices.map](Arrangement& arrangement) {
    const auto [rows, columns] = map;
    const std::int64_t cells = std::int64_t{rows} * columns;
    if (cells > std::ssize(arrangement.order))
      throw usage_error("-map {}x{} needs {} ranks, and this run has {}", rows, columns, cells,
                        arrangement.order.size());
    if (rows == 1 || columns == 1) return;
    std::ranges::sort(arrangement.order, {}, [&map, cells](std::int64_t rank) {
      const std::int64_t place = map.second * rank % (cells - 1);
      return std::pair(place == 0 ? rank : place, rank);
    });
  };
}

void apply_defaults(Choices& choices) {
  if (!choices.peer_name.empty())
    choices.sizes.memory_limit_bytes = choices.sizes.memory_limit_bytes.value_or(0x1p30);
  if (choices.method.timing.empty()) choices.method.timing = "barrier";
  if (!choices.sizes.must_fit) choices.sizes.bytes = sizes_by_exponents("0:22");
  choices.variants.default_fewest_processes = 2;
}

/// One block, rounded up to whole elements. 1, 2 and 4 bytes of floats are one row.
std::optional<Size> size_for(const Series& series, std::uint64_t bytes) {
  if (series.operation->name == "window") bytes = (bytes + 3) / 4 * 4;
  const std::size_t elements = (bytes + series.type.bytes - 1) / series.type.bytes;
  const Size size{elements, elements * series.type.bytes};
  if (!series.sizes.empty() && series.sizes.back() == size) return std::nullopt;
  return size;
}

Task task_for(const Chosen& chosen, const Choices& choices) {
  const Operation& operation = *chosen.operation;
  if (operation.name == "compare_and_swap")
    return {&operation, method_for(chosen, choices), size_for, {row_of(kDataTypes, TypeId::int32)}};
  return {&operation, method_for(chosen, choices), size_for,
          choices.types_for(operation, operation.reduces ? TypeId::fp32 : TypeId::byte)};
}

}  // namespace

const Dialect& imb_dialect() {
  static constexpr Dialect kDialect{"imb",  "-list --list", "IMB's",  operations_of, add_flags,
                                    settle, apply_defaults, task_for, make_imb_table};
  return kDialect;
}

}  // namespace nbodymark
