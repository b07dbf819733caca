#include <algorithm>

#include "src/report/print/printers.hpp"

namespace nbodymark {

Section::Section(std::string table_name, std::string table_title, std::vector<Heading> columns,
                 Showing place)
    : name(std::move(table_name)),
      title(std::move(table_title)),
      headings(std::move(columns)),
      showing(place) {
  for (const Heading& heading : headings) table.columns.emplace_back(heading.name);
}

void Section::add_row(const std::vector<TableCell>& cells, std::size_t first_column) {
  for (const TableCell& cell : cells) {
    DataColumn& column = table.columns.at(first_column++);
    std::visit([&](const auto& value) { column.set(table.size, value); }, cell);
  }
  ++table.size;
}

const Section& Document::table(const std::string& name) const {
  Cells names;
  for (const Section& section : sections) {
    if (section.name.empty()) continue;
    if (name.empty() || equal_in_any_case(section.name, name)) return section;
    names.push_back(section.name);
  }
  throw usage_error("--table: {} is not one of {}", quote_for_message(name), join(names, ", "));
}

bool Output::wants(std::string_view name, Showing showing, bool is_main) const {
  if (!table.empty()) return equal_in_any_case(name, table);
  if (format == Format::csv || format == Format::junit) return is_main;
  return format == Format::json || showing != Showing::on_request;
}

std::string print_document(const Document& document, const Output& output,
                           const Messages& messages) {
  if (output.format == Format::csv) return print_csv(document.table(output.table));
  if (output.format == Format::junit) return print_junit(document);
  if (output.format == Format::prometheus) return print_prometheus(document);
  Sections sections;
  for (const Section& section : document.sections) {
    if (output.format == Format::json ? !section.name.empty()
                                      : section.showing != Showing::on_request)
      sections.push_back(&section);
  }
  if (!output.table.empty()) sections = {&document.table(output.table)};
  if (output.format == Format::json) return print_json(document, sections, messages);
  std::stable_partition(sections.begin(), sections.end(),
                        [](const Section* section) { return section->showing == Showing::first; });
  return print_for_people(output.table.empty() ? document.headline : Cells(), sections,
                          output.format == Format::markdown);
}

}  // namespace nbodymark
