// The printers of CSV and JSON.

#include <nlohmann/json.hpp>

#include <cmath>

#include "nbodymark/schema/credentials.hpp"
#include "src/report/print/printers.hpp"

namespace nbodymark {
namespace {

using Json = nlohmann::ordered_json;

std::string json_of(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Earlier releases stored labels and commands as they were given, and JSON gets passed on.
Json safe_lines(Cells lines) {
  for (std::string& line : lines) line = without_credentials(line);
  return lines;
}

/// Prints the cells of one column. Each distinct text is quoted once.
class CellPrinter {
 public:
  CellPrinter(const DataColumn& column, const Heading& heading, bool as_json)
      : column_(&column), as_json_(as_json) {
    for (std::uint32_t code = 0; code < column.count_of_codes(); ++code) {
      const std::string& text = column.decode(code);
      if (text.empty()) {
        texts_.emplace_back(as_json ? "null" : "");
      } else if (heading.has_numerals && parse_number(text)) {
        texts_.push_back(text);
      } else {
        texts_.push_back(as_json ? json_of(without_credentials(text)) : text_cell(text));
      }
    }
  }

  void append(RowIndex row, std::string& out) const {
    const std::uint32_t code = column_->code(row);
    const Number number = code == 0 ? column_->number(row) : Number();
    if (number && (!as_json_ || std::isfinite(*number))) {
      out += number_cell(number);
    } else {
      out += texts_[code];
    }
  }

 private:
  const DataColumn* column_;
  bool as_json_;
  Cells texts_;  ///< by code
};

/// An object for each row, and a line for each object.
void append_json_table(const Section& section, std::string& out) {
  Json columns = Json::array();
  std::vector<std::pair<std::string, CellPrinter>> printers;
  for (std::size_t at = 0; at < section.headings.size(); ++at) {
    const Heading& heading = section.headings[at];
    const DataColumn& column = section.table.columns[at];
    const bool is_number = heading.has_numerals || (!column.empty() && !column.has_texts());
    columns.push_back({{"name", heading.name},
                       {"type", is_number ? "number" : "text"},
                       {"unit", heading.unit},
                       {"is_key", heading.is_key}});
    printers.emplace_back((at == 0 ? "" : ",") + json_of(heading.name) + ':',
                          CellPrinter(column, heading, true));
  }
  out += fmt::format(R"({}:{{"title":{},"columns":{},"rows":[)", json_of(section.name),
                     json_of(section.title), json_of(columns));
  for (RowIndex row = 0; row < section.table.size; ++row) {
    out += row == 0 ? "\n{" : ",\n{";
    for (const auto& [name, printer] : printers) printer.append(row, out += name);
    out += '}';
  }
  out += "]}";
}

}  // namespace

std::string print_csv(const Section& section) {
  Cells names;
  std::vector<CellPrinter> printers;
  for (std::size_t at = 0; at < section.headings.size(); ++at) {
    const Heading& heading = section.headings[at];
    if (heading.display == Display::only_in_json) continue;
    names.push_back(text_cell(heading.name));
    printers.emplace_back(section.table.columns[at], heading, false);
  }
  std::string out = join(names, ",") + '\n';
  for (RowIndex row = 0; row < section.table.size; ++row) {
    for (const CellPrinter& printer : printers) {
      printer.append(row, out);
      out += ',';
    }
    out.back() = '\n';
  }
  return out;
}

std::string print_json(const Document& document, const Sections& sections,
                       const Messages& messages) {
  const Json verdict = document.passed ? Json(*document.passed ? "pass" : "fail") : Json();
  Cells notes;
  for (const Section& section : document.sections) {
    std::ranges::copy_if(section.notes, std::back_inserter(notes),
                         [](const std::string& line) { return !line.empty(); });
  }
  std::string out = fmt::format(
      "{{\"verdict\":{},\n\"headline\":{},\n\"notes\":{},\n\"warnings\":{},\n\"tables\":{{\n",
      json_of(verdict), json_of(safe_lines(document.headline)), json_of(safe_lines(notes)),
      json_of(safe_lines(messages.lines)));
  for (const Section* section : sections) {
    if (section != sections.front()) out += ",\n";
    append_json_table(*section, out);
  }
  return out += "}}\n";
}

}  // namespace nbodymark
