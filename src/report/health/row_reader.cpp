#include "src/report/health/row_reader.hpp"

#include <algorithm>

#include "nbodymark/core/quantity.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/report/pair_matrix.hpp"

namespace nbodymark {
namespace {

using Place = std::optional<std::size_t>;

/// The keys that say whose row it is. A soak's `input` changes the bits, and not the work.
constexpr std::string_view kSubjectKeys = "copy host host_a host_b part hosts input label";
/// Those that a written limit names. A later run may differ in the rest.
constexpr std::string_view kScopeKeys =
    "check backend precision kernel N device cpu_threads mpi_ranks operation transport options";
/// All that the bits of `exact` depend on.
constexpr std::string_view kExactKeys =
    "N precision kernel integrator dt softening gravity input steps warmup_steps";

/// What rows with the same keys, but for their subject, have in common.
struct RowClass {
  Launch* launch = nullptr;
  std::string check;
  std::vector<bool>* has_rows = nullptr;
  std::vector<std::pair<HostSeries*, Place>> series;
};

class RowReader {
 public:
  RowReader(ResultReader& file, const std::string& path, const Filter& where, const Rules& limits,
            const LaunchOfId& launch_of)
      : file_(file), path_(path), where_(where), limits_(limits), launch_of_(launch_of) {
    for (const std::string& name : key_columns_of(file.kind())) {
      if (!is_among(name, kSubjectKeys) && place(name)) keys_.emplace_back(name, *place(name));
    }
  }

  [[nodiscard]] std::string_view run_id() const { return text(run_id_); }

  void add_row() {
    auto [host, other] = std::pair(text(host_), text(other_));
    if (host.empty() || (is_link_ && (other.empty() || other == host))) return;
    if (const auto slash = host.find('/'); is_nbody_ && slash != std::string_view::npos) {
      other = host.substr(slash + 1);
      host = host.substr(0, slash);
    }
    // A socket is not held against a whole host.
    RowClass& rows = class_of_row(is_nbody_ && !other.empty());
    Launch& launch = *rows.launch;
    Subject subject{launch.number_of(host), launch.number_of(other)};
    if (is_link_ && subject.first > subject.second) std::swap(subject.first, subject.second);
    const RowState state = file_.state();
    const bool is_selected = passes(where_);
    launch.has_selected_rows |= is_selected;
    if (rows.check == "presence") {
      launch.presence[subject.first] |= state == RowState::usable;
      return;
    }
    rows.has_rows->resize(launch.names.size());
    if (state == RowState::failed) {
      ++launch.failed_rows;
      return;
    }
    (*rows.has_rows)[subject.first] = true;
    if (is_link_) (*rows.has_rows)[subject.second] = true;
    if (!is_selected) return;
    if (state == RowState::wrong || number(wrong_) > 0.0) {
      launch.wrong[rows.check].insert(subject);
      return;
    }
    if (is_nbody_) add_hash(rows, subject);
    add_samples(rows, subject);
  }

 private:
  Place place(const std::string& name) {
    const auto [entry, is_new] = places_.try_emplace(name);
    if (is_new) entry->second = file_.column(name);
    return entry->second;
  }
  [[nodiscard]] std::string_view text(Place at) const { return at ? file_.text(*at) : ""; }
  std::optional<double> number(Place at) { return at ? file_.number(*at) : std::nullopt; }
  std::string cell(const std::string& name) {
    const Place at = place(name);
    if (name == "check" && is_link_) return "links";
    if (name == "check" && is_nbody_) return number(place("gpus")) > 0.0 ? "gpu" : "compute";
    return at ? file_.canonical(*at) : (name == "file" ? path_ : "");
  }
  bool passes(const Filter& filter) {
    return std::ranges::all_of(
        filter, [&](const ColumnFilter& one) { return one.passes(cell(one.column)); });
  }

  RowClass& class_of_row(bool is_socket) {
    raw_keys_.assign(run_id()).push_back(is_socket ? '\1' : '\0');
    for (const auto& [name, at] : keys_) raw_keys_.append(file_.text(at)).push_back('\0');
    const auto [entry, is_new] = classes_.try_emplace(raw_keys_);
    RowClass& rows = entry->second;
    if (!is_new) return rows;

    rows.launch = &launch_of_(std::string(run_id()));
    rows.check = lower_case(cell("check"));
    if (rows.check == "presence") return rows;
    if (std::ranges::count(kGauges, rows.check, &Gauge::check) == 0)
      throw file_.error(quote_for_message(rows.check) + " is not one of this product's checks");
    rows.has_rows = &rows.launch->has_rows[rows.check];
    HostSeries blank = describe_series(rows.check);
    const auto add = [&](std::string_view column) {
      if (const Place at = place(std::string(column)))
        rows.series.emplace_back(&rows.launch->series.emplace_back(blank), at);
    };
    for (const Gauge& gauge : kGauges) {
      blank.gauge = &gauge;
      if (gauge.check == rows.check && gauge.kind == file_.kind()) add(gauge.column);
    }
    blank.gauge = nullptr;
    for (const Rule& rule : limits_) {
      blank.rule = &rule;
      add(rule.bound.column);
    }
    return rows;
  }

  HostSeries describe_series(const std::string& check) {
    HostSeries series{.check = check, .device = cell("device")};
    Cells conditions;
    for (const auto& [name, at] : keys_) {
      const std::string value = cell(name);
      if (!(is_among(name, kScopeKeys) || (is_link_ && name == "bytes")) || value.empty() ||
          value.find_first_of("\"\r\n") != std::string::npos)
        continue;
      const bool is_plain = value.find_first_of(" \t,#=") == std::string::npos;
      conditions.push_back(name + '=' + (is_plain ? value : '"' + value + '"'));
    }
    series.scope = join(conditions, ",");
    Cells words;
    if (is_link_) {
      series.bytes = number(place("bytes")).value_or(0);
      const double mean_us = number(place("t_avg_us")).value_or(0);
      series.gbs_at_one_us = number(place("algbw_gbs")).value_or(0) * mean_us;
      if (series.gbs_at_one_us <= 0) series.gbs_at_one_us = series.bytes / 1e3;
      const std::string options = cell("options");
      for (const std::string_view option : split(options, ' ')) {
        if (option.starts_with("rail=")) series.rail = "rail " + std::string(option.substr(5));
      }
      words = {cell("operation") + " of " + format_bytes(series.bytes), series.rail};
    } else {
      const std::string threads = cell("cpu_threads");
      words = {series.device, is_nbody_ ? cell("kernel") + " at N = " + cell("N") : "",
               parse_number(threads) > 1.0 ? threads + " threads" : ""};
    }
    std::erase(words, "");
    series.title = join(words, ", ");
    return series;
  }

  void add_hash(const RowClass& rows, Subject subject) {
    rows.launch->inputs.insert(cell("input"));
    const bool is_exact = cell("kernel") == "exact";
    // The GPUs' fast kernels may add in any order.
    if (cell("state_hash").empty() || (!is_exact && rows.check == "gpu")) return;
    std::string work = is_exact ? "" : raw_keys_;
    for (const std::string_view name : split(kExactKeys, ' '))
      work += cell(std::string(name)) + '\0';
    rows.launch->hashes[work].push_back({rows.check, subject, lower_case(cell("state_hash"))});
  }

  void add_samples(const RowClass& rows, Subject subject) {
    for (const auto& [series, at] : rows.series) {
      series->has_rows.resize(rows.launch->names.size());
      series->has_rows[subject.first] = true;
      if (is_link_) series->has_rows[subject.second] = true;
      std::optional<double> value = number(at);
      if (!value || (series->rule != nullptr && !passes(series->rule->scope))) continue;
      if (is_link_ && series->gauge != nullptr) {
        const std::optional<double> median_us = number(median_call_);
        series->has_median_calls |= median_us.has_value();
        value = pair_time_us(median_us, *value);
        if (*value <= 0) continue;
      }
      series->samples.push_back(
          {subject, number(trial_).value_or(0), series->samples.size(), *value});
    }
  }

  ResultReader& file_;
  const std::string& path_;
  const Filter& where_;
  const Rules& limits_;
  const LaunchOfId& launch_of_;
  std::unordered_map<std::string, Place> places_;
  bool is_link_ = file_.kind() == ResultKind::collective;
  bool is_nbody_ = file_.kind() == ResultKind::nbody;
  Place host_ = place(is_link_ ? "host_a" : (is_nbody_ ? "copy" : "host"));
  Place other_ = place(is_link_ ? "host_b" : "part");
  Place run_id_ = place("run_id");
  Place trial_ = place("trial");
  Place wrong_ = place("wrong");
  Place median_call_ = place("p50_us");
  std::vector<std::pair<std::string, std::size_t>> keys_;
  std::string raw_keys_;
  std::unordered_map<std::string, RowClass> classes_;
};

}  // namespace

std::vector<std::pair<std::string, RowCount>> read_host_rows(ResultReader& file,
                                                             const std::string& path,
                                                             const Filter& where,
                                                             const Rules& limits,
                                                             const LaunchOfId& launch_of) {
  RowReader reader(file, path, where, limits, launch_of);
  const Completeness completeness(file, path);
  std::vector<std::pair<std::string, RowCount>> counts;
  while (file.next()) {
    reader.add_row();
    if (counts.empty() || counts.back().first != reader.run_id()) {
      auto own = std::ranges::find(counts, reader.run_id(),
                                   [](const auto& count) { return std::string_view(count.first); });
      if (own == counts.end()) own = counts.emplace(own, reader.run_id(), RowCount());
      std::rotate(own, own + 1, counts.end());
    }
    counts.back().second.add(completeness.run_rows());
  }
  return counts;
}

}  // namespace nbodymark
