#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "nbodymark/diagnose/health_metrics.hpp"
#include "nbodymark/diagnose/topology.hpp"
#include "nbodymark/results/results.hpp"

// Turns result rows into a verdict on each host. docs/health.md has the rules.
namespace nbodymark {

/// From the best to the worst.
enum class HealthVerdict { ok, slow, limit, missing, wrong };
std::string_view name_of(HealthVerdict verdict);

/// What a finding belongs to. Only a host's own fault excludes it.
enum class Scope { host, link, network_switch, cluster };
std::string_view name_of(Scope scope);

/// What one metric says of a host, a link, a switch or the whole cluster.
struct Finding {
  /// How far the value is on the bad side of the baseline: 0.5 for half the rate, or twice the
  /// time.
  [[nodiscard]] double shortfall() const;

  std::string check;  ///< compute, memory, noise, links, gpu, inventory or presence
  /// HOST:K where ranks stand in for hosts. Of a switch, the Slurm list of the hosts below it. Of
  /// the cluster, one of the hosts that show its fault, or empty.
  std::string host;
  std::string peer;  ///< a link's other end; empty where the host itself is at fault
  std::string part;  ///< "socket 1", "numa 0", "core 12", "gpu 1", "rail 0", or empty
  Scope scope = Scope::host;
  HealthVerdict verdict = HealthVerdict::ok;
  /// It is slow or misses a limit, unlike its peers, but has had no extra trials. Measuring it
  /// again may clear it.
  bool unconfirmed = false;
  /// A host without a finding, and of the same hardware if possible; empty if there is none.
  std::string good_host;
  std::string metric;  ///< for people, as in "triad"
  Number value;
  Number baseline;  ///< the value of its peers
  Number limit;
  std::string unit;
  Scale scale = Scale::rate;
  std::string cause;

  /// For a slow host or link: the stored column that shows it, and one of its rows.
  struct Source {
    std::string_view column;
    double value;
    double baseline;
    RowIndex row;
  };
  std::optional<Source> source;
  Cells below;  ///< the hosts of a switch
};

/// A heat map cell: the slowest pair between two blocks of neighbouring hosts. Each block is named
/// after its first host.
struct HeatCell {
  std::string host_a;
  std::string host_b;
  double time_us;
  std::size_t hosts_in_block;
  std::string switch_a;  ///< empty where no switches are known
  std::string switch_b;
};

/// One metric of all the hosts, or parts of hosts, that were compared with each other.
struct Distribution {
  std::string title;
  std::string column;
  std::vector<Finding> members;  ///< at least one; of links, each host and the links at fault
  std::string suggested_limit;
  std::vector<HeatCell> heat;
  const Rule* rule = nullptr;  ///< set if they were compared with a limit instead
};

/// An item of the inventory in which some hosts differ from their peers. It need not be a fault.
struct Difference {
  std::string hosts;  ///< a Slurm host list
  std::string item;   ///< with its part, as in "mlx5_0 port 1: rate"
  std::string reading;
  std::string peers_reading;
};

/// The shape of the network, as the links' bandwidths under load show it.
struct Network {
  struct Switch {
    std::string name;   ///< empty unless Slurm gave it
    std::string hosts;  ///< a Slurm host list
    std::size_t size;
    Number within_gbs;  ///< the median pair below it
    Number across_gbs;  ///< the median pair between it and another
  };

  std::vector<Switch> switches;  ///< none, or at least two
  std::string_view source;       ///< what told them apart
  bool is_inferred = false;      ///< from the timings
  Number oversubscription;       ///< the rate between neighbours, over that across switches
  double bisection_gbs = 0;      ///< in each direction, between the two halves of the hosts
};

struct Diagnosis {
  [[nodiscard]] bool passed() const { return findings.empty() && incompleteness.empty(); }

  Cells hosts;
  Cells good_hosts;               ///< those without a finding
  std::vector<Finding> findings;  ///< all that are not ok, the worst first
  std::vector<Distribution> distributions;
  std::vector<Distribution> limits;  ///< the same for each rule
  std::vector<Finding> inventoried;  ///< an `ok` for each host that has an inventory
  std::vector<Difference> differences;
  std::optional<Network> network;
  std::map<std::string, std::string> slurm_names;  ///< by host, where a run record has them
  bool is_soak = false;
  Cells incompleteness;  ///< a sentence for each file that lacks rows
  Cells notes;           ///< what the rows cannot tell
  Cells uncompared;      ///< the hosts that had no peer of the same hardware in some check
  Cells files_without_hosts;
};

/// The columns that diagnose() needs.
WantedColumns columns_to_diagnose(const Rules& limits = {});

/// Judges each host, in each check, by the last run that measured it. Gives nothing if no selected
/// row is of a host or a pair of hosts. Without `limits` or a `topology`, each run has those of
/// its record. `results` and `limits` must outlive the diagnosis.
std::optional<Diagnosis> diagnose(const Results& results, const Rules& limits = {},
                                  const std::optional<SlurmTopology>& topology = {});

/// HOST of HOST:K, and any other name as it is.
std::string_view real_host(std::string_view name);
/// These hosts as a list of the names that Slurm knows them by.
std::string slurm_list(const Cells& hosts, const Diagnosis& diagnosis);
/// Such a list of the hosts that have a fault of their own.
std::string exclude_list(const Diagnosis& diagnosis);

/// Throws a usage error unless the file is new, or is one that write_limits wrote.
void require_limits_writable(const std::string& path);
/// Writes limits with a margin from the median values, and keeps the file's rules for anything that
/// this run did not measure. Throws, with exit code 3, unless the run passed.
void write_limits(const Diagnosis& diagnosis, const std::string& path, Messages& messages);

}  // namespace nbodymark
