#include <algorithm>
#include <tuple>

#include "nbodymark/core/quantity.hpp"
#include "nbodymark/diagnose/pair_matrix.hpp"
#include "src/diagnose/evidence.hpp"

namespace nbodymark {
namespace {

/// The keys that say whose row it is. A soak's `input` changes the bits, and not the work.
constexpr std::string_view kSubjectKeys = "copy host host_a host_b part item hosts input label";
/// Those that a written limit names. A later run may differ in the rest.
constexpr std::string_view kScopeKeys =
    "check backend precision kernel N device cpu_threads mpi_ranks operation transport options";
/// All that the bits of `exact` depend on.
constexpr std::string_view kExactKeys =
    "N precision kernel integrator dt softening gravity input steps warmup_steps";

Filter without_host_filters(Filter filter) {
  std::erase_if(filter, picks_hosts);
  return filter;
}

/// Makes one sample of each trial of a link: that of its worse direction.
void fold_directions(std::vector<Sample>& samples, bool is_rate) {
  constexpr double kClearlyWorse = 1.1;
  std::ranges::sort(samples, {}, [](const Sample& one) {
    return std::tie(one.subject, one.sender, one.trial, one.row);
  });
  std::vector<Sample> folded;
  for (auto first = samples.begin(); first != samples.end();) {
    const auto end = std::find_if(first, samples.end(),
                                  [&](const Sample& one) { return one.subject != first->subject; });
    const auto back =
        std::find_if(first, end, [&](const Sample& one) { return one.sender != first->sender; });
    for (std::ptrdiff_t at = 0; at < std::max(back - first, end - back); ++at) {
      // A direction with fewer trials stays at its last.
      const Sample& there = first[std::min(at, back - first - 1)];
      const Sample& home = back == end ? there : back[std::min(at, end - back - 1)];
      Sample& worse = folded.emplace_back((there.value < home.value) == is_rate ? there : home);
      worse.trial = std::max(there.trial, home.trial);
      if (std::max(there.value, home.value) <= kClearlyWorse * std::min(there.value, home.value))
        worse.sender = -1;
    }
    first = end;
  }
  samples = std::move(folded);
}

/// Reads the rows of one file.
class EvidenceReader {
 public:
  EvidenceReader(const Results& results, const ResultFile& file, const Rules& limits)
      : results_(results),
        file_(file),
        limits_(limits),
        row_filter_(without_host_filters(results.where)),
        where_(results, row_filter_) {
    for (const std::string& name : key_columns_of(file.kind)) {
      if (!is_among(name, kSubjectKeys)) keys_.push_back(&results[name]);
    }
  }

  void read(std::map<std::size_t, Evidence>& by_run) {
    // A socket is not compared with a whole host.
    std::array<Rows, 2> hosts_and_sockets;
    const DataColumn& item = results_["item"];
    const Rows& all = results_.rows;
    for (auto row = std::ranges::lower_bound(all, file_.begin);
         row != all.end() && *row < file_.end; ++row) {
      const std::string& host = host_.text(*row);
      if (host.empty() && item.text(*row) == kLimitsItem)
        by_run[results_.run_of(*row)].had_limits = true;
      if (host.empty() || (is_link_ && (other_.text(*row).empty() || other_.text(*row) == host)))
        continue;
      hosts_and_sockets.at(is_nbody_ && host.find('/') != std::string::npos ? 1 : 0)
          .push_back(*row);
    }
    ColumnList columns = keys_;
    columns.push_back(&results_.run_column());
    for (const Rows& rows : hosts_and_sockets) {
      for (const RowSpan alike : Groups(rows, columns))
        add_rows(alike, by_run[results_.run_of(alike.front())]);
    }
  }

 private:
  [[nodiscard]] Subject subject_of(RowIndex row, Evidence& evidence) const {
    const std::string& host = host_.text(row);
    if (is_nbody_) {
      const std::size_t slash = std::min(host.find('/'), host.size());
      return {evidence.number_of(host.substr(0, slash)),
              evidence.number_of(host.substr(std::min(slash + 1, host.size())))};
    }
    const Subject subject{evidence.number_of(host), evidence.number_of(other_.text(row))};
    return is_link_ ? Subject(std::minmax(subject.first, subject.second)) : subject;
  }

  [[nodiscard]] bool is_one_way(RowIndex row) const {
    return is_link_ && equal_in_any_case(operation_.text(row), "uniband");
  }

  void mark(std::vector<bool>& has_rows, Subject subject, const Evidence& evidence) const {
    has_rows.resize(evidence.names.size());
    has_rows[subject.first] = true;
    if (is_link_) has_rows[subject.second] = true;
  }

  /// `rows` differ only in their subjects and trials.
  void add_rows(RowSpan rows, Evidence& evidence) const {
    const std::string check = lower_case(results_["check"].text(rows.front()));
    const DataColumn& wrong_elements = results_["wrong"];
    std::vector<Sample> usable;
    std::vector<bool>* has_rows = check == "presence" ? nullptr : &evidence.has_rows[check];
    if (has_rows != nullptr && check != "inventory" &&
        std::ranges::count(kHealthMetrics, check, &HealthMetric::check) == 0) {
      throw results_.error_at(
          rows.front(), quote_for_message(check) + " is not one of nbodymark-health's checks");
    }
    for (const RowIndex row : rows) {
      const Subject subject = subject_of(row, evidence);
      const Status status = results_.status(row);
      const bool is_selected = where_.passes(row);
      evidence.has_selected_rows |= is_selected;
      if (has_rows == nullptr) {
        evidence.presence[subject.first] |= is_usable(status);
      } else if (has_failed(status)) {
        ++evidence.failed_rows;
      } else {
        mark(*has_rows, subject, evidence);
        if (!is_selected) continue;
        if (status == Status::wrong || wrong_elements.number(row) > 0.0) {
          evidence.wrong[check].insert(subject);
          if (const std::string& error = results_["reading"].text(row); !error.empty())
            evidence.errors.try_emplace({check, subject}, error);
        } else {
          usable.push_back({subject, trial_.number(row).value_or(0), row});
          if (is_one_way(row)) usable.back().sender = evidence.number_of(host_.text(row));
        }
      }
    }
    if (check == "inventory") {
      for (const Sample& one : usable) {
        evidence.inventory.push_back({one.subject, results_["item"].text(one.row),
                                      results_["reading"].text(one.row), one.trial});
      }
      return;
    }
    if (is_nbody_) add_hashes(check, usable, evidence);
    HostSeries blank = describe_series(check, usable.empty() ? rows.front() : usable.front().row);
    for (const HealthMetric& metric : kHealthMetrics) {
      blank.metric = &metric;
      if (metric.check == check && metric.kind == file_.kind)
        add_series(blank, metric.column, usable, evidence);
    }
    blank.metric = nullptr;
    for (const Rule& rule :
         limits_.empty() ? results_.runs[results_.run_of(rows.front())].limits : limits_) {
      blank.rule = &rule;
      if (has_rows != nullptr) add_series(blank, rule.bound.column, usable, evidence);
    }
  }

  [[nodiscard]] HostSeries describe_series(const std::string& check, RowIndex row) const {
    const auto cell = [&](std::string_view name) { return results_[name].text(row); };
    HostSeries series{.check = check, .device = cell("device")};
    Cells conditions;
    for (const DataColumn* key : keys_) {
      const std::string& value = key->text(row);
      if (!(is_among(key->name, kScopeKeys) || (is_link_ && key->name == "bytes")) ||
          value.empty() || value.find_first_of("\"\r\n") != std::string::npos)
        continue;
      const bool is_plain = value.find_first_of(" \t,#=") == std::string::npos;
      conditions.push_back(key->name + '=' + (is_plain ? value : '"' + value + '"'));
    }
    series.scope = join(conditions, ",");
    Cells words;
    if (is_link_) {
      const auto number = [&](std::string_view name) {
        return results_[name].number(row).value_or(0);
      };
      series.bytes = number("bytes");
      series.gbs_at_one_us = number("algbw_gbs") * number("t_avg_us");
      if (series.gbs_at_one_us <= 0) series.gbs_at_one_us = series.bytes / 1e3;
      if (const CaseOptions options(cell("options")); options.has(Option::rail))
        series.rail = "rail " + options.value(Option::rail);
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

  void add_hashes(const std::string& check, std::span<const Sample> rows,
                  Evidence& evidence) const {
    ColumnList exact_keys;
    for (const std::string_view name : split(kExactKeys, ' '))
      exact_keys.push_back(&results_[name]);
    for (const Sample& sample : rows) {
      evidence.inputs.insert(results_["input"].text(sample.row));
      const bool is_exact = results_["kernel"].text(sample.row) == "exact";
      const std::string& hash = results_["state_hash"].text(sample.row);
      // The GPUs' fast kernels may add in any order.
      if (hash.empty() || (!is_exact && check == "gpu")) continue;
      std::string work = is_exact ? "" : std::to_string(rows.front().row);
      for (const DataColumn* key : exact_keys) work += '\0' + key->cell(sample.row);
      evidence.hashes[work].push_back({check, sample.subject, lower_case(hash)});
    }
  }

  void add_series(const HostSeries& blank, std::string_view column, std::span<const Sample> rows,
                  Evidence& evidence) const {
    if (!file_.has_column(column)) return;
    HostSeries& series = evidence.series.emplace_back(blank);
    const Filter everything;
    const RowFilter scope(results_, series.rule != nullptr ? series.rule->scope : everything);
    const DataColumn& values = results_[column];
    const DataColumn& median_calls = results_["p50_us"];
    for (Sample sample : rows) {
      mark(series.has_rows, sample.subject, evidence);
      const Number value = values.number(sample.row);
      if (!value || !scope.passes(sample.row)) continue;
      sample.value = *value;
      if (is_link_ && series.metric != nullptr) {
        series.has_median_calls |= median_calls.number(sample.row).has_value();
        sample.value = pair_time_us(median_calls.number(sample.row), *value);
        if (sample.value <= 0) continue;
      }
      series.samples.push_back(sample);
    }
    if (!rows.empty() && is_one_way(rows.front().row))
      fold_directions(series.samples, higher_is_better(column));
  }

  const Results& results_;
  const ResultFile& file_;
  const Rules& limits_;
  Filter row_filter_;
  RowFilter where_;
  bool is_link_ = file_.kind == ResultKind::collective;
  bool is_nbody_ = file_.kind == ResultKind::nbody;
  const DataColumn& host_ = results_[is_link_ ? "host_a" : (is_nbody_ ? "copy" : "host")];
  const DataColumn& other_ = results_[is_link_ ? "host_b" : "part"];
  const DataColumn& trial_ = results_["trial"];
  const DataColumn& operation_ = results_["operation"];
  ColumnList keys_;
};

}  // namespace

WantedColumns columns_to_diagnose(const Rules& limits) {
  WantedColumns wanted{{"state_hash", "steps", "warmup_steps", "reading"},
                       {"wrong", "p50_us", "algbw_gbs"}};
  for (const HealthMetric& metric : kHealthMetrics) wanted.add(metric.column);
  wanted.add(limits);
  return wanted;
}

void gather_evidence(const Results& results, const ResultFile& file, const Rules& limits,
                     std::map<std::size_t, Evidence>& by_run) {
  if (file.kind != ResultKind::other) EvidenceReader(results, file, limits).read(by_run);
}

}  // namespace nbodymark
