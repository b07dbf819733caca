#include "tests/parsers/properties.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>

#include "bench/flags/nbody.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/diagnose/topology.hpp"
#include "nbodymark/report/import.hpp"
#include "nbodymark/report/summary.hpp"
#include "nbodymark/report/verdict.hpp"
#include "nbodymark/results/load.hpp"
#include "nbodymark/results/profile.hpp"
#include "nbodymark/results/setups.hpp"
#include "nbodymark/schema/collective_row.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/nbody/input/body_file.hpp"
#include "src/sweep/frontends/dialect.hpp"

namespace nbodymark::test {
namespace {

void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

void check_bodies(std::string_view text) {
  const Bodies bodies = parse_body_file(text, "f", {}).bodies;
  require(std::ranges::all_of(bodies,
                              [](const Body& body) {
                                return body.mass >= 0 &&
                                       std::ranges::all_of(
                                           std::array{body.mass, body.position[0], body.position[1],
                                                      body.position[2], body.velocity[0],
                                                      body.velocity[1], body.velocity[2]},
                                           [](double value) { return std::isfinite(value); });
                              }),
          "bodies are finite, and masses not negative");
  const std::string saved = format_body_file(bodies);
  require(format_body_file(parse_body_file(saved, "f", {}).bodies) == saved,
          "saved bodies read back");
}

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view text) {
    if (!text.empty()) std::fwrite(text.data(), 1, text.size(), file_.get());
    std::fflush(file_.get());
  }
  [[nodiscard]] std::string path() const {
    return fmt::format("/proc/self/fd/{}", fileno(file_.get()));
  }

 private:
  std::unique_ptr<std::FILE, void (*)(std::FILE*)> file_{
      fdopen(memfd_create("input", 0), "w"), [](std::FILE* owned) { std::fclose(owned); }};
};

void check_results(std::string_view text) {
  const MemoryFile file(text);
  Messages messages;
  const Results results = load({{file.path()}}, SummaryOptions().columns(), messages);
  Document summary = summarise(results, {}, {Format::json}, messages);
  require(summary.table("").table.size <= results.size(), "every case has a row");
  summary.passed = false;  // JUnit needs a verdict
  summary.gauges = {{"name", "and Prometheus a gauge", 0}};
  for (const auto& [format, name] : kFormats) print_document(summary, {format}, messages);
  if (const auto diagnosis = diagnose(results)) {
    print_document(verdict_document(*diagnosis), {Format::prometheus});
    require(print_document(verdict_document(*diagnosis))
                .starts_with(diagnosis->passed() ? "PASS" : "FAIL"),
            "the verdict comes first");
  }
}

void check_limits(std::string_view text) {
  for (const Rule& rule : parse_limits(text, "f")) {
    require(std::isfinite(rule.bound.number.value_or(NAN)), "a limit is a number");
    const Rule again = parse_limits(rule.text, "f").at(0);
    require(again.bound.number == rule.bound.number && again.scope.size() == rule.scope.size(),
            "a rule reads back from its text");
  }
}

void check_log(std::string_view text) {
  Messages messages;
  const Results results = load({{MemoryFile(text).path()}}, columns_to_import(), messages);
  const std::string csv = print_document(import_document(results, messages), {Format::csv});
  if (!results.files.front().is_log) return;
  try {
    check_results(csv);
    require(load({{MemoryFile(csv).path()}}, {}, messages).size() == results.size(),
            "imported rows are whole");
  } catch (const Error& error) {
    throw std::logic_error(fmt::format("imported rows do not read back: {}", error.what()));
  }
}

void check_mummi(std::string_view text) {
  Messages messages;
  const Results results =
      load({.files = {MemoryFile(text).path()}, .foreign_columns = Cells()}, {}, messages);
  const ResultFile& page = results.files.front();
  if (page.mummi_metrics.empty()) throw usage_error("no table");
  for (const RowIndex row : results.rows)
    require(results["proc"].number(row) >= 1.0, "every row has its processors");
  for (const std::string& metric : page.mummi_metrics)
    require(page.has_column(metric), "each metric has a column");
}

void check_records(std::string_view text) {
  const MemoryFile file(text);
  Messages messages;
  const std::vector<RunRecord> records = read_run_records(file.path(), messages);
  if (records.empty()) throw usage_error("no run");
  for (const RunRecord& record : records) {
    for (const auto& [name, value] : setup_of(record))
      require(!name.starts_with("OMPI_MCA_orte_"), "the launcher's variables are left out");
  }
}

void check_calls(std::string_view text) {
  Messages messages;
  for (const auto& [run_id, rows] : read_calls(MemoryFile(text).path(), messages)) {
    for (const CallsRow& row : rows) {
      const std::optional<TimedAs> timed = timed_as(row, 2);
      require(!timed || (timed->operation != nullptr && timed->ranks >= 2), "a sweep can time it");
      require(row.seconds >= 0 && row.overlap_seconds >= 0, "times are not negative");
    }
  }
}

void check_topology(std::string_view text) {
  const SlurmTopology topology(MemoryFile(text).path());
}

/// An argument on each line, after the program's name.
void check_flags(std::string_view text) {
  const auto lines = split(text, '\n');
  std::vector<std::string> arguments;
  for (const std::string_view line : std::span(lines).subspan(1)) {
    if (!line.empty()) arguments.emplace_back(line.substr(0, line.find('\0')));
  }
  if (lines.front() == "nbodymark") {
    NbodyOptions options;
    if (parse_nbody_flags(arguments, options)) return;
    require(options.trials > 0 && options.physics.dt != 0 && std::isfinite(options.physics.dt) &&
                std::ranges::all_of(options.sizes, [](std::size_t size) { return size >= 2; }),
            "the driver's options are in range");
  } else {
    SweepRequest request;
    if (parse_sweep_flags(arguments, "", request)) return;
    require(request.trials > 0 && !request.tasks.empty() &&
                request.tasks[0].method.iterations != 0U &&
                (request.sizes.file || request.profile_file ||
                 std::holds_alternative<Replay>(request.mode) || !request.sizes.bytes.empty()),
            "a sweep has something to time");
  }
}

}  // namespace

bool check_parser(std::string_view parser, std::string_view text) {
  using Check = void (*)(std::string_view);
  constexpr std::array<Named<Check>, 9> kChecks{{{check_bodies, "bodies"},
                                                 {check_calls, "calls"},
                                                 {check_topology, "topology"},
                                                 {check_limits, "limits"},
                                                 {check_log, "log"},
                                                 {check_mummi, "mummi"},
                                                 {check_records, "records"},
                                                 {check_results, "results"},
                                                 {check_flags, "flags"}}};
  const Check check = row_named(kChecks, parser, "the parser").id;
  try {
    check(text);
    return true;
  } catch (const Error& error) {
    if (error.code() != ExitCode::usage) throw;
    return false;
  }
}

}  // namespace nbodymark::test
