#pragma once

#include <map>
#include <string>
#include <vector>

#include "nbodymark/schema/run_record.hpp"

namespace nbodymark {

/// Each node's leaf switch, from Slurm's topology.conf.
class SlurmTopology {
 public:
  /// Throws a usage error that names the line.
  explicit SlurmTopology(const std::string& path);

  /// Throws a usage error if the file has the host under none of its names.
  [[nodiscard]] const std::string& switch_of(const HostRecord& host) const;

 private:
  std::string path_;
  std::map<std::string, std::string, std::less<>> switch_of_node_;
};

/// The hosts' indices by switch and then by name, so that neighbours are likely to share a switch.
/// `switches` is empty, or has a name for each host.
std::vector<int> network_order(const std::vector<std::string>& hosts,
                               const std::vector<std::string>& switches);

}  // namespace nbodymark
