#include <map>

#include "src/report/print/printers.hpp"

namespace nbodymark {

std::string print_prometheus(const Document& document) {
  if (document.gauges.empty())
    throw usage_error("--format prometheus is only for nbodymark-report health");
  // A name's samples must stand together, and a repeated one makes the collector drop the file.
  std::map<std::string_view, std::map<std::string, const Gauge*>> by_name;
  for (const Gauge& gauge : document.gauges) {
    Cells labels;
    for (const auto& [label, text] : gauge.labels) {
      if (text.empty()) continue;
      std::string escaped;
      for (const char c : valid_text(text)) {
        if (c == '\\' || c == '"' || c == '\n') escaped += '\\';
        escaped += c == '\n' ? 'n' : c;
      }
      labels.push_back(fmt::format("{}=\"{}\"", label, escaped));
    }
    by_name[gauge.name].try_emplace(labels.empty() ? "" : '{' + join(labels, ",") + '}', &gauge);
  }
  std::string out;
  for (const auto& [name, samples] : by_name) {
    out += fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name, samples.begin()->second->help);
    for (const auto& [labels, gauge] : samples)
      out += fmt::format("{}{} {}\n", name, labels, gauge->value);
  }
  return out;
}

}  // namespace nbodymark
