#include "nbodymark/diagnose/topology.hpp"

#include <algorithm>
#include <numeric>
#include <sstream>
#include <utility>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/host_list.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/table/text_file.hpp"

namespace nbodymark {

namespace {

/// By their names in lower case. Slurm allows blanks around the equals sign, and quotes.
std::map<std::string, std::string> settings_in(const std::string& line, const std::string& place) {
  std::string spaced;
  for (const char c : line) spaced += c == '=' ? " = " : std::string(c == '"' ? 0 : 1, c);
  std::map<std::string, std::string> settings;
  std::istringstream words(spaced);
  for (std::string name, equals; words >> name;) {
    if (!(words >> equals >> settings[lower_case(name)]) || equals != "=") {
      throw usage_error("{}: {} is not a line of the form SwitchName=leaf1 Nodes=n[01-16]", place,
                        quote_for_message(trim(line)));
    }
  }
  return settings;
}

}  // namespace

SlurmTopology::SlurmTopology(const std::string& path) : path_(path) {
  constexpr std::size_t kLargestBytes = 16 << 20;
  const std::string text = read_text_file(path, kLargestBytes);
  std::map<std::string, std::size_t> sizes;  // of each node's switch
  std::string line;
  std::string_view unread = text;
  for (std::size_t number = 1; !unread.empty(); ++number) {
    const std::string_view part = take_line(unread);
    line += part.substr(0, part.find('#'));
    if (trim(line).ends_with('\\')) {
      line.erase(line.rfind('\\'));
      if (!unread.empty()) continue;
    }
    const std::string place = fmt::format("{}:{}", path, number);
    auto settings = settings_in(std::exchange(line, ""), place);
    const std::string name = settings["switchname"] + settings["blockname"];
    if (name.empty() && settings.contains("nodes"))
      throw usage_error("{}: these Nodes have no SwitchName", place);
    // Of several switches that list a node, the smallest is its leaf.
    const std::vector<std::string> nodes = expand_host_list(settings["nodes"], place);
    for (const std::string& node : nodes) {
      std::size_t& smallest = sizes.try_emplace(node, SIZE_MAX).first->second;
      if (nodes.size() >= smallest) continue;
      smallest = nodes.size();
      switch_of_node_[node] = name;
    }
  }
  if (switch_of_node_.empty())
    throw usage_error("{} has no line such as SwitchName=leaf1 Nodes=n[01-16]", path);
}

const std::string& SlurmTopology::switch_of(const HostRecord& host) const {
  for (const std::string_view name : {std::string_view(host.slurm_name),
                                      std::string_view(host.name), short_host_name(host.name)}) {
    if (const auto found = switch_of_node_.find(name); found != switch_of_node_.end())
      return found->second;
  }
  throw usage_error("{} has no switch for the host {}; add it to the Nodes of its switch", path_,
                    quote_for_message(host.name));
}

std::vector<int> network_order(const std::vector<std::string>& hosts,
                               const std::vector<std::string>& switches) {
  std::vector<int> order(hosts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](int a, int b) {
    if (!switches.empty() && switches[a] != switches[b])
      return is_host_before(switches[a], switches[b]);
    return is_host_before(hosts[a], hosts[b]);
  });
  return order;
}

}  // namespace nbodymark
