#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nbodymark/report/result_file.hpp"
#include "nbodymark/report/rules.hpp"

// From stored rows to a verdict on each host. docs/verdict.md has the rules.
namespace nbodymark {

/// From the best to the worst.
enum class HealthVerdict { ok, slow, limit, missing, wrong };
std::string_view name_of(HealthVerdict verdict);

/// What one figure says of a host, or of a link.
struct Finding {
  std::string check;  ///< compute, memory, noise, links, gpu or presence
  std::string host;   ///< HOST:K where ranks stand in for hosts; empty if no host is to blame
  std::string peer;   ///< a link's other end; empty where the host itself is at fault
  std::string part;   ///< "socket 1", "numa 0", "core 12", "gpu 1", "rail 0", or empty
  HealthVerdict verdict = HealthVerdict::ok;
  /// It alone is slow or misses a limit, in no more trials than its peers had: measuring it again
  /// may clear it.
  bool unconfirmed = false;
  /// One without a finding, and of the same hardware if there is such; empty if there is none.
  std::string good_host;
  std::string figure;  ///< for people, as in "triad"
  std::optional<double> value;
  std::optional<double> usual;
  std::optional<double> limit;
  std::string unit;
  std::string cause;
};

/// How far a figure is on the bad side of the usual one: 0.5 for half the rate, or twice the time.
double shortfall(const Finding& finding);

/// The slowest pair between two blocks of neighbouring hosts, each named by its first.
struct HeatCell {
  std::string host_a;
  std::string host_b;
  double time_us;
  std::size_t hosts_in_block;
};

/// One figure of all the hosts, or parts of hosts, that were held against each other.
struct Distribution {
  std::string title;
  std::string column;
  std::vector<Finding> members;  ///< at least one; of links, each host and the links at fault
  std::string suggested_limit;
  std::vector<HeatCell> heat;
};

struct Health {
  [[nodiscard]] bool passed() const { return findings.empty() && cut_short.empty(); }

  Cells hosts;
  Cells good_hosts;               ///< those without a finding
  std::vector<Finding> findings;  ///< all that are not ok, the worst first
  std::vector<Distribution> distributions;
  std::vector<Distribution> limits;  ///< the same for each rule
  bool is_soak = false;
  Cells cut_short;  ///< a sentence for each file that lacks rows
  Cells notes;      ///< what the rows cannot tell
};

/// Judges the last launch in `selection.files`, which may name folders. A launch that is still
/// running counts as cut short, and nothing is printed about that. Throws a usage error if no row
/// is of a host or a pair of hosts. `limits` come from read_limits.
Health judge_health(const Selection& selection, const Rules& limits = {});
/// For a report that reads the files again: with no warning, and nothing for other rows.
std::optional<Health> judge_any_hosts(const Selection& selection);

/// Pass or fail, the faults, and the list for sbatch --exclude, in a screenful.
std::string health_text(const Health& health);
/// check,host,peer,value,usual,limit,unit,verdict
std::string health_csv(const Health& health);
/// The hosts at fault as a Slurm host list, without a newline.
std::string exclude_list(const Health& health);
/// Throws a usage error unless the file is new, or is one that write_limits wrote.
void require_limits_writable(const std::string& path);
/// Writes limits a margin short of the median values, and keeps the file's rules for all that this
/// run did not measure. Throws, with exit code 3, unless the run passed.
void write_limits(const Health& health, const std::string& path);

}  // namespace nbodymark
