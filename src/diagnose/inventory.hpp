#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "nbodymark/diagnose/inventory_items.hpp"
#include "src/diagnose/evidence.hpp"

// The verdict on the inventory. docs/health.md has the rules.
namespace nbodymark::inventory {

/// A part, which is empty for the host itself, and an item. The text belongs to the Evidence.
using Key = std::pair<Name, Name>;
using Trial = std::map<Key, Name>;

struct Host {
  std::string name;
  Trial start;
  Trial end;
};
using Hosts = std::vector<Host>;

Hosts hosts_of(const Evidence& evidence);

/// The reading, or empty text if there is none.
Name reading_of(const Trial& trial, Key key);
/// The number with which a reading begins.
Number amount_of(Name reading);
/// "gpu 1: PCIe width".
std::string label_of(Key key);

bool is_counter(Name item);
/// Whether a host fails if it has less of this than its peers.
bool must_match_peers(Name item);
/// Whether `own` is less than `other` by more than healthy hosts differ.
bool is_less(Name item, double own, double other);

/// Its `metric` is the item, by which LaterInventories knows what would clear it.
Finding finding_of(const Host& host, Key key, HealthVerdict verdict, std::string cause);
/// Adds these findings of one kind. If most hosts have one, it adds one for the cluster instead.
void blame_hosts_or_cluster(std::vector<Finding> findings, const Hosts& hosts,
                            Diagnosis& diagnosis);

/// Reports differences, fails hosts that have less, and explains the slow hosts of other checks.
void compare_hosts(const Hosts& hosts, bool ranks_stand_in, Diagnosis& diagnosis);
/// Judges error counters, and the GPUs' states and throttle reasons.
void judge_errors(const Hosts& hosts, bool is_complete, Diagnosis& diagnosis);
void judge_clocks(const Hosts& hosts, Diagnosis& diagnosis);
/// Says which ports carried MPI's traffic, and judges that choice and the bandwidth.
void judge_traffic(const Evidence& evidence, const Hosts& hosts, Diagnosis& diagnosis);

/// What the inventories of later runs have shown.
class LaterInventories {
 public:
  /// `run` must outlive this object.
  void add(const Evidence& run, const Diagnosis& diagnosis);
  /// A finding stands unless a later run has it too, or read the same item and shows it is gone.
  [[nodiscard]] bool supersede(const Finding& finding, const Diagnosis& earlier) const;

 private:
  struct Run {
    [[nodiscard]] bool clears(const Finding& finding, const std::string& name,
                              const Diagnosis& earlier) const;

    std::map<std::string, Host> hosts;  ///< by real host
    std::set<std::string> checks;
    std::set<Cells> findings;  ///< real host, part and item
  };

  std::vector<Run> runs_;
};

}  // namespace nbodymark::inventory
