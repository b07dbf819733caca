#include "src/sweep/frontends/osu/flags.hpp"

#include <algorithm>

#include "nbodymark/core/quantity.hpp"
#include "src/sweep/frontends/osu/table.hpp"
#include "src/sweep/frontends/sizes.hpp"

namespace nbodymark {
namespace {

using Text = const std::string&;

constexpr std::uint64_t kLargeAboveBytes = 8192;

/// The total over the ranks where they each get a part of a reduction, and otherwise one block.
std::optional<Size> size_for(const Series& series, std::uint64_t bytes) {
  const std::size_t elements = bytes / series.type.bytes;
  if (elements == 0 && bytes > 0) return std::nullopt;
  const Operation& operation = *series.operation;
  const std::size_t ranks = series.ranks;
  if (!operation.reduces || !operation.has_block_per_rank()) return Size{elements, bytes};
  if (operation.name.ends_with("_block")) return Size{elements / ranks, bytes};
  const std::size_t longest = (elements + ranks - 1) / ranks;
  return Size{longest, bytes, static_cast<int>(longest * ranks - elements)};
}

Method default_method(const OsuProgram& program, const Operation& operation) {
  Method method{.timing = "barrier",
                .program = fmt::format("osu_{}", program.name),
                .messaging = Messaging::of(operation, 64)};
  method.messaging.replies = false;
  method.clocks_each_call = true;
  method.counts_clock_readings = operation.one_sided;
  if (!operation.is_collective()) method.timed_ranks = TimedRanks::first_half;
  if ((operation.is_collective() && operation.moves_data()) || program.name == "latency_mp")
    method.barriers = 1;
  if (program.name == "latency_mt") method.messaging.threads = {1, 2};
  if (program.name == "get_acc_latency") {
    method.messaging.window_kind = WindowKind::create;
    method.messaging.sync = Sync::lock;
  }
  if (program.on_all_pairs) method.barriers = operation.is_windowed() ? 2 : 1;
  if (operation.is_nonblocking()) method.overlap = OverlapRule::mean_of_ranks;
  method.overlaps_as_osu = true;
  method.alignment_bytes = 4096;

  method.iterations = operation.is_windowed() ? 100 : (operation.is_collective() ? 1000 : 10'000);
  method.warmup_calls = operation.is_windowed() ? 10 : 100;
  if (!operation.is_windowed()) method.large = {kLargeAboveBytes, *method.iterations / 10, 10};
  if (operation.is_windowed() && !program.on_all_pairs) method.large = {kLargeAboveBytes, 20, 2};
  return method;
}

/// The flags of one program, and what they come to.
class OsuFlags {
 public:
  OsuFlags(const OsuProgram& program, CommandLine& line, SweepRequest& request)
      : line_(line),
        request_(request),
        operation_(*find_operation(program.operation)),
        layout_{&program},
        method_(default_method(program, operation_)),
        range_{1, operation_.is_collective() ? 1U << 20 : 4U << 20, 2} {
    line.section("As in OSU");
    add_common_flags();
    line_.positionals(
        "H|D",
        operation_.is_collective() ? "changes nothing, as in OSU: a collective needs -d"
                                   : "where the first and the second rank keep their buffers: H on "
                                     "the host, D on the GPU [H H]",
        [this](Text word, Text) { sides_ += word_named("H D", word, "a buffer's place"); });
    if (operation_.moves_data() && (!operation_.one_sided || layout_.is_atomic())) add_data_flags();
    if (is_among(program.name, "latency_mt latency_mp")) add_thread_flag();
    if (operation_.is_collective()) add_collective_flags();
    if (!operation_.is_collective()) add_pair_flags();
    static constexpr auto kFixed = std::to_array<FixedFlag>({{"-r,--cuda-target", "cpu"}});
    add_fixed_flags(line, "OSU's", kFixed);
  }

  void fill_request() {
    choose_backend();
    if (range_.last_bytes == 0 && range_.first_bytes == 1) range_.first_bytes = 0;
    if (range_.first_bytes > range_.last_bytes)
      throw usage_error("-m: the first size, {}, is above the last, {}", range_.first_bytes,
                        range_.last_bytes);
    request_.sizes.bytes = sizes_in(range_);
    method_.keeps_single_calls = !layout_.percentiles.empty();
    method_.samples_calls = method_.keeps_single_calls || request_.session.output;
    // OSU checks only the first of its atomic calls, and threads' calls have no order.
    method_.checks_each_call =
        layout_.shows_validation && !operation_.one_sided && method_.messaging.most_threads() == 0;
    settle_threads_and_locks();
    // Fresh data in every iteration changes what the caches hold, and so the times.
    if (method_.checks_each_call) method_.options.set(Option::check, "each");
    if (method_.root_shift) method_.options.set(Option::root_shift);
    if (method_.polls > 0) method_.options.set(Option::tests, method_.polls);
    if (method_.messaging.separate_buffers && !operation_.one_sided && operation_.is_windowed())
      method_.options.set(Option::separate_buffers);
    if (types_.empty()) types_ = {char_type()};

    Task task{&operation_, method_, size_for, types_};
    if (layout_.program->on_all_pairs) task.ranks = RankRule::pairs;
    if (!layout_.varies_window) request_.tasks = {task};
    for (int window = 1; layout_.varies_window && window <= 128; window *= 2)
      request_.tasks.emplace_back(task).method.messaging.window = window;
    request_.tasks_were_named = true;
    request_.variants.arrange = [program = layout_.program,
                                 any = operation_.is_collective()](Arrangement& all) {
      const std::size_t ranks = all.order.size();
      if (ranks == 2 || (ranks > 2 && (any || (program->on_all_pairs && ranks % 2 == 0)))) return;
      throw usage_error(
          "osu_{} needs {}, and this run has {}; set the number with mpirun -n", program->name,
          any ? "2 ranks or more"
              : (program->on_all_pairs ? "an even number of ranks" : "exactly 2 ranks"),
          ranks);
    };
    request_.make_table = [layout = layout_](const RunDescription& run) {
      return make_osu_table(layout, run);
    };
  }

 private:
  [[nodiscard]] DataType char_type() const {
    return operation_.reduces ? kChar : kDataTypes.front();
  }

  void add_thread_flag() {
    const bool forks = layout_.program->name == "latency_mp";
    if (forks) request_.forks = {2, 2};
    line_.option(forks ? "-t,--num_processes" : "-t,--num_threads", "[SENDER:]RECEIVER",
                 forks ? "idle processes that each rank forks [2:2]" : "threads of each rank [1:2]",
                 [this, forks](Text text, Text flag) {
                   const auto counts = split(text, ':');
                   if (counts.size() > 2)
                     throw usage_error("{}: give one or two counts, as in 1:2", flag);
                   std::array<int, 2>& chosen = forks ? request_.forks : method_.messaging.threads;
                   chosen[0] = counts.size() == 2 ? parse_int(counts.front(), flag, 1, 127) : 1;
                   chosen[1] = parse_int(counts.back(), flag, 1, 127);
                 });
  }

  void settle_threads_and_locks() {
    Messaging& messaging = method_.messaging;
    messaging.locks_exclusively = operation_.name == "get_accumulate" ||
                                  (messaging.sync == Sync::lock &&
                                   is_among(operation_.name, "fetch_and_op compare_and_swap"));
    const auto as_text = [](const std::array<int, 2>& counts) {
      return fmt::format("{}:{}", counts[0], counts[1]);
    };
    if (request_.forks[0] > 0) method_.options.set(Option::forks, as_text(request_.forks));
    layout_.forks = request_.forks;
    if (messaging.most_threads() == 0) return;
    method_.options.set(Option::threads, as_text(messaging.threads));
    request_.session.calls_mpi_from_threads = true;
  }

  void add_common_flags() {
    line_.option("-m,--message-size", "[MIN:]MAX",
                 fmt::format("the range of message sizes, which double [1:{}]", range_.last_bytes),
                 [this](Text sizes, Text flag) {
                   const auto colon = sizes.find(':');
                   const std::string first =
                       colon == std::string::npos ? "" : sizes.substr(0, colon);
                   const std::string last = sizes.substr(colon + 1);
                   if (!first.empty())
                     range_.first_bytes = std::max<std::uint64_t>(parse_size(first, flag), 1);
                   if (!last.empty() || first.empty()) range_.last_bytes = parse_size(last, flag);
                 });
    line_.option("-i,--iterations", "K", "timed iterations at every size",
                 [this](Text count, Text flag) {
                   method_.iterations = parse_count(count, flag, 1, kMostCalls);
                   if (method_.large) method_.large->iterations = *method_.iterations;
                 });
    line_.option("-x,--warmup", "K", "untimed warm-up iterations at every size",
                 [this](Text count, Text flag) {
                   method_.warmup_calls = parse_count(count, flag, 0, kMostCalls);
                   if (method_.large) method_.large->warmup_calls = *method_.warmup_calls;
                 });
    line_.list("--tail-lat", "P", "print these latency percentiles; also -z, or -z5,50 [50,90,99]",
               [this](Text percent, Text flag) {
                 layout_.percentiles.push_back(parse_int(percent, flag, 0, 100));
               });
    line_.option("-d,--accelerator", "cuda", "put the buffers on the GPU", [this](Text name, Text) {
      if (lower_case(name) != "cuda")
        throw usage_error("OSU's -d {} is not supported; use -d cuda", quote_for_message(name));
      accelerator_ = true;
    });
  }

  void add_data_flags() {
    line_.flag("-c,--validation", "check every iteration, and print a column for it",
               layout_.shows_validation);
    line_.option("-u,--validation-warmup", "K", "changes nothing, because the check is not timed",
                 [](Text count, Text flag) { parse_int(count, flag, 0); });
    line_.repeated(
        "-T,--type", "NAME", "the datatype: mpi_char, mpi_int, mpi_float or all [mpi_char]",
        [this](Text name, Text flag) {
          const std::string word = word_named("mpi_char mpi_int mpi_float all", name, flag);
          if (is_among(word, "mpi_char all")) types_.push_back(char_type());
          if (is_among(word, "mpi_int all")) types_.push_back(row_of(kDataTypes, TypeId::int32));
          if (is_among(word, "mpi_float all")) types_.push_back(row_of(kDataTypes, TypeId::fp32));
        });
  }

  void add_collective_flags() {
    line_.flag("-f,--full", "print more columns", layout_.is_full);
    request_.sizes.largest_bytes = 512 << 20;
    line_.option("-M,--mem-limit", "BYTES",
                 "skip the sizes that need a larger buffer than this [512M]",
                 [this](Text bytes, Text flag) {
                   request_.sizes.largest_bytes = static_cast<double>(parse_size(bytes, flag));
                 });
    if (operation_.moves_data()) line_.flag("-l,--in-place", "use MPI_IN_PLACE", in_place_);
    if (operation_.rooted) {
      line_.option("-k,--root-rank", "fixed:RANK|rotate",
                   "the root: one fixed rank, or each rank in turn [fixed:0]",
                   [this](Text rule, Text flag) {
                     const auto colon = rule.find(':');
                     method_.root_shift =
                         word_named("fixed rotate", rule.substr(0, colon), flag) == "rotate";
                     if (!method_.root_shift)
                       request_.variants.root = parse_int(rule.substr(colon + 1), flag, 0);
                   });
    }
    if (!operation_.is_nonblocking()) return;
    line_.option(
        "-t,--num-test-calls", "K", "MPI_Test calls in the computation [0]",
        [this](Text count, Text flag) { method_.polls = parse_int(count, flag, 0, 1'000'000); });
  }

  void add_pair_flags() {
    Messaging& messaging = method_.messaging;
    if (operation_.is_windowed()) {
      line_.option("-W,--window-size", "K", "messages in flight [64]", [&](Text count, Text flag) {
        messaging.window = parse_int(count, flag, 1, kLargestWindow);
      });
    }
    if (operation_.is_windowed() && layout_.program->on_all_pairs) {
      line_.option("-R,--print-rate", "0|1", "also print the message rate [1]",
                   [this](Text on, Text flag) {
                     layout_.shows_message_rate = parse_int(on, flag, 0, 1) == 1;
                   });
      line_.flag("-V,--vary-window", "run with windows of 1, 2 ... 128 messages",
                 layout_.varies_window);
      line_.option("-p,--num-pairs", "K", "changes nothing, as in OSU: all ranks are paired",
                   [](Text count, Text flag) { parse_int(count, flag, 1); });
    }
    if (!operation_.one_sided) {
      line_.option("-b,--buffer-num", "single|multiple",
                   "one buffer for a whole window, or one for each message [single]",
                   [&](Text word, Text flag) {
                     messaging.separate_buffers =
                         word_named("single multiple", word, flag) == "multiple";
                   });
      return;
    }
    line_.option("-w,--win-options", "NAME", list_names(kWindowKinds), [&](Text name, Text flag) {
      messaging.window_kind = row_named(kWindowKinds, name, flag).id;
    });
    const auto syncs = std::span(kSyncs).last(is_active(messaging.sync) ? 2 : kSyncs.size());
    line_.option("-s,--sync-option", "NAME", list_names(syncs),
                 [&messaging, syncs](Text name, Text flag) {
                   messaging.sync = row_named(syncs, name, flag).id;
                 });
  }

  void choose_backend() {
    method_.in_place = {in_place_};
    if (sides_.size() == 1) sides_ += sides_;
    if (sides_.size() > 2) throw usage_error("give two places for the buffers, as in H H or D D");
    if (operation_.is_collective()) {
      if (!accelerator_ && !line_.given("--transport") && sides_.find('D') != std::string::npos)
        request_.notes.emplace_back(
            "as in OSU, a collective ignores D, so its buffers are on the host; -d cuda puts them "
            "on the GPU");
      sides_.clear();
    }
    BackendChoice& backend = request_.backend;
    const bool on_device = sides_.empty() ? accelerator_ : sides_ != "HH";
    if (sides_ == "HD" || sides_ == "DH")
      layout_.half_on_host = backend.half_on_host = sides_ == "HD" ? 0 : 1;
    if (!line_.given("--transport")) {
      if (on_device) backend.transport = TransportKind::cuda_mpi;
      backend.host_without_cuda = on_device && !accelerator_;
    } else if ((accelerator_ || !sides_.empty()) &&
               backend.transport != (on_device ? TransportKind::cuda_mpi : TransportKind::mpi)) {
      throw usage_error("--transport {} contradicts -d, or the places of the buffers",
                        backend.transport_name());
    }
  }

  CommandLine& line_;
  SweepRequest& request_;
  const Operation& operation_;
  OsuLayout layout_;
  Method method_;
  SizeRange range_;
  std::vector<DataType> types_;
  std::string sides_;
  bool accelerator_ = false;
  bool in_place_ = false;
};

/// -z takes its value attached or not at all, which the parser cannot express.
std::vector<std::string> translate(std::span<const std::string> arguments) {
  std::vector<std::string> translated;
  for (std::string word : arguments) {
    if (translated.empty() || !takes_text(translated.back())) {
      if (word == "-z" || word == "--tail-lat") word = "-z50,90,99";
      if (word.starts_with("-z")) word = "--tail-lat=" + word.substr(2);
      if (word == "-v") word = "--version";
    }
    translated.push_back(word);
  }
  return translated;
}

}  // namespace

std::optional<std::string> parse_osu_flags(std::span<const std::string> arguments,
                                           std::string_view program, SweepRequest& request) {
  const OsuCall call = as_osu_call(arguments, program).value();
  refuse_unsupported(
      call.arguments, "OSU's",
      "-a --array-size -D --ddt -G --graph -P --papi -I --session -N --nhbr -clog MH MD");
  CommandLine line("osu_" + call.name,
                   "nbodymark runs OSU's test of this name, and checks the data.", kExitCodes);
  add_own_flags(line, request, "--timeout");
  if (is_among(call.name, "init hello")) {
    request.mode = StartupTest{call.name == "init" ? run_osu_init : run_osu_hello};
    return line.parse(translate(call.arguments));
  }
  OsuFlags flags(row_named(osu_programs(), call.name, "OSU's program"), line, request);
  if (auto text = line.parse(translate(call.arguments))) return text;
  flags.fill_request();
  return std::nullopt;
}

}  // namespace nbodymark
