#include "nbodymark/core/names.hpp"
#include "nbodymark/core/quantity.hpp"
#include "src/sweep/dialects/imb/table.hpp"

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

void add_flags(CommandLine& line, Choices& choices) {
  line.section("As in IMB");
  line.option("--npmin", "K", "ranks in the first sub-table, doubling up to all [2]",
              [&](Text count, Text flag) {
                choices.variants.fewest_processes = parse_int(count, flag, 1);
              });
  line.option("--msglog", "[A:]B", "sizes 0 and 2^A to 2^B [0:22]",
              [&](Text exponents, Text) { choices.sizes.bytes = sizes_by_exponents(exponents); });
  line.option("--msglen", "FILE", "sizes, one on each line",
              [&](Text path, Text flag) { choices.sizes.file = parse_path(path, flag); });
  line.option("--iter", "K[,MIB]", "most calls, and most data, at each size [1000,40]",
              [&](Text caps, Text flag) {
                const auto parts = split(caps, ',');
                if (parts.size() > 3) throw usage_error("{}: give at most three numbers", flag);
                choices.method.repetitions.most = parse_count(parts[0], flag, 1, kMostCalls);
                if (parts.size() > 1)
                  choices.method.repetitions.volume_bytes = parse_count(parts[1], flag, 1, INT_MAX)
                                                            << 20;
                if (parts.size() > 2)
                  parse_count(parts[2], flag, 1, INT_MAX);  // for one-sided benchmarks only
              });
  line.option("--time", "S", "most time at each size [10]", [&](Text seconds, Text flag) {
    choices.method.repetitions.seconds = parse_positive(seconds, flag);
  });
  line.option("--mem", "GIB", "most memory for a rank's buffers [what is available]",
              [&](Text gib, Text flag) {
                choices.sizes.memory_limit_bytes = 0x1p30 * parse_positive(gib, flag);
              });
  line.option("--off_cache", "MIB[,LINE]", "slide the buffers past such a cache; -1 is 8,64",
              [&](Text cache, Text flag) {
                OffCache& off = choices.method.off_cache.emplace();
                const auto comma = cache.find(',');
                if (cache.substr(0, comma) != "-1")
                  off.cache_mib = parse_positive(cache.substr(0, comma), flag);
                if (comma != std::string::npos)
                  off.line_bytes = parse_int(cache.substr(comma + 1), flag, 8, 1 << 20);
                if (off.line_bytes % 8 != 0)
                  throw usage_error("{}: a line must be a multiple of 8 bytes", flag);
              });
  line.option(
      "--root_shift", "on|off", "move the root on with each call [off]",
      [&](Text value, Text flag) { choices.method.root_shift = parse_switch(value, flag); });
  line.option("--sync", "on|off", "an untimed barrier after each call [on]",
              [&](Text value, Text flag) { choices.sync = parse_switch(value, flag); });
}

void apply_defaults(Choices& choices) {
  if (choices.method.timing.empty()) choices.method.timing = "barrier";
  if (!choices.sizes.must_fit) choices.sizes.bytes = sizes_by_exponents("0:22");
  choices.variants.usual_fewest_processes = 2;
}

/// One block, rounded up to whole elements. 1, 2 and 4 bytes of floats are one row.
std::optional<Size> size_for(const Series& series, std::uint64_t bytes) {
  const std::size_t elements = (bytes + series.type.bytes - 1) / series.type.bytes;
  const Size size{elements, elements * series.type.bytes};
  if (!series.sizes.empty() && series.sizes.back() == size) return std::nullopt;
  return size;
}

Task task_for(const Operation& operation, const Choices& choices) {
  const DataType& usual = row_of(kDataTypes, operation.reduces ? TypeId::fp32 : TypeId::byte);
  const bool is_chosen = !choices.types.empty() && operation.moves_data();
  return {&operation, method_for(operation, choices), size_for,
          is_chosen ? choices.types : std::vector{usual}};
}

}  // namespace

const Dialect& imb_dialect() {
  static constexpr Dialect kDialect{
      "imb",
      "-msgsize -iter_policy -imb_barrier -warm_up -zero_size -msg_pause -multi -map -data_type "
      "-red_data_type -contig_type -window_size -include -exclude -input -list -thread_level "
      "-mem_alloc_type",
      "IMB's",
      add_flags,
      apply_defaults,
      task_for,
      make_imb_table};
  return kDialect;
}

}  // namespace nbodymark
