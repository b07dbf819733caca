#include "tests/parsers/properties.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>

#include "bench/flags/nbody.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/report/summary.hpp"
#include "nbodymark/schema/collective_row.hpp"
#include "nbodymark/schema/run_record.hpp"
#include "nbodymark/table/text_file.hpp"
#include "src/nbody/input/body_file.hpp"
#include "src/report/dataset/setups.hpp"
#include "src/report/import/log_reader.hpp"
#include "src/report/model/mummi.hpp"
#include "src/sweep/dialects/dialect.hpp"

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
  const Dataset dataset({.files = {file.path()}}, "", summary_columns({}));
  const Report report = summarise(dataset, {});
  require(report.tables.front().rows.size() == dataset.cases.size(),
          "every case is in the summary");
  for (const ReportTable& table : report.tables) format_text(dataset, table);
  if (const auto health = judge_any_hosts({.files = {file.path()}})) {
    require(health_text(*health).starts_with(health->passed() ? "PASS" : "FAIL"),
            "the verdict comes first");
    health_csv(*health);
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
  const std::string read = read_text_file(MemoryFile(text).path(), text.size());
  const std::string rows = import_log(read, "f", "").rows;
  if (rows.empty()) throw usage_error("no rows");
  const std::size_t width = split(csv_header(ResultKind::collective), ',').size();
  Cells cells;
  for (std::string_view rest = rows; !rest.empty();)
    require(take_record(rest, ',', cells) && cells.size() == width, "imported rows are whole");
  try {
    check_results(csv_header(ResultKind::collective) + '\n' + rows);
  } catch (const Error& error) {
    throw std::logic_error(fmt::format("imported rows do not read back: {}", error.what()));
  }
}

void check_mummi(std::string_view text) {
  const std::string read = read_text_file(MemoryFile(text).path(), text.size());
  MummiPages pages;
  const std::optional<std::string> csv = pages.to_csv(read, "f");
  if (!csv) throw usage_error("no table");
  std::string_view rest = *csv;
  Cells names;
  require(take_record(rest, ',', names), "a page's table has a header");
  ModelColumns columns;
  pages.complete(columns);
  for (Cells cells; !rest.empty();) {
    if (rest.starts_with('\n')) {
      rest.remove_prefix(1);
      continue;
    }
    require(take_record(rest, ',', cells) && cells.size() == names.size(),
            "a page's rows are whole");
    const auto proc = std::ranges::find(names, "proc") - names.begin();
    require(parse_number(cells.at(proc)) >= 1.0, "every row has its processors");
  }
  for (const std::string& metric : columns.metrics)
    require(std::ranges::count(names, metric, cell_text) == 1, "each metric has one column");
}

void check_records(std::string_view text) {
  const MemoryFile file(text);
  const std::vector<LaunchPlan> plans = read_launch_plans(file.path());
  require(read_earlier_launches(file.path()).size() <= plans.size(), "both readers see a launch");
  if (plans.empty()) throw usage_error("no launch");
  for (const LaunchPlan& plan : plans) {
    for (const auto& [name, value] : setup_of(plan))
      require(!name.starts_with("OMPI_MCA_orte_"), "the launcher's variables are left out");
  }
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
    require(options.trials > 0 && options.physics.dt > 0 && std::isfinite(options.physics.dt) &&
                std::ranges::all_of(options.sizes, [](std::size_t size) { return size >= 2; }),
            "the driver's options are in range");
  } else {
    SweepRequest request;
    if (parse_sweep_flags(arguments, "", request)) return;
    require(request.trials > 0 && !request.tasks.empty() &&
                request.tasks[0].method.iterations != 0U &&
                (request.sizes.file || request.replay || !request.sizes.bytes.empty()),
            "a sweep has something to time");
  }
}

}  // namespace

bool check_parser(std::string_view parser, std::string_view text) {
  using Check = void (*)(std::string_view);
  constexpr std::array<Named<Check>, 7> kChecks{{{check_bodies, "bodies"},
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
