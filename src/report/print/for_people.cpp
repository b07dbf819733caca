// The printers of aligned text and Markdown.

#include <algorithm>
#include <cmath>
#include <map>

#include "nbodymark/table/aligned.hpp"
#include "src/report/print/printers.hpp"

namespace nbodymark {
namespace {

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

/// A number has four significant digits, but a count has all of its own.
std::string for_reading(const DataColumn& column, RowIndex row) {
  const Number value = column.number(row);
  if (column.code(row) != 0 || !value) return on_one_line(column.text(row));
  const bool is_count = *value == std::floor(*value) || std::abs(*value) >= 1000;
  return is_count && std::abs(*value) < 1e7 ? fmt::format("{:.0f}", *value)
                                            : fmt::format("{:.4g}", *value);
}

/// Users' text must not become a link, a tag or a further cell.
std::string as_markdown_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("\\`*_[]<>|&#~$!").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

struct Layout {
  std::string caption;      ///< what all rows share
  std::vector<Cells> rows;  ///< the headings first
};

Layout lay_out(const Section& section, const Rows& rows) {
  Layout layout{"", std::vector<Cells>(rows.size() + 1)};
  Cells shared;
  for (std::size_t at = 0; at < section.headings.size(); ++at) {
    const Heading& heading = section.headings[at];
    const DataColumn& column = section.table.columns[at];
    const bool is_constant = std::ranges::all_of(
        rows, [&](RowIndex row) { return column.identity(row) == column.identity(rows.front()); });
    const auto repeats_previous = [&](RowIndex row) {
      return column.text(row) == section.table.columns[at - 1].text(row);
    };
    if (heading.display >= Display::not_for_people ||
        (is_constant && column.identity(rows.front()) == 0) ||
        (heading.display == Display::unless_like_previous &&
         std::ranges::all_of(rows, repeats_previous)))
      continue;
    if (is_constant && heading.display != Display::always) {
      shared.push_back(heading.name + '=' + for_reading(column, rows.front()));
      continue;
    }
    auto line = layout.rows.begin();
    line->push_back(on_one_line(heading.name));
    for (const RowIndex row : rows)
      (++line)->push_back(column.identity(row) == 0 ? "-" : for_reading(column, row));
  }
  if (!shared.empty()) layout.caption = '(' + join(shared, ", ") + ')';
  return layout;
}

std::string text_table(const std::string& title, const Layout& layout) {
  std::string text;
  for (const std::string& line : {title, layout.caption}) text += line.empty() ? "" : line + '\n';
  return text + aligned_table(layout.rows);
}

std::string markdown_table(const std::string& title, const Layout& layout) {
  std::string text = title.empty() ? "" : "### " + as_markdown_text(title) + "\n\n";
  if (!layout.caption.empty()) text += as_markdown_text(layout.caption) + "\n\n";
  for (const Cells& row : layout.rows) {
    for (const std::string& cell : row) text += "| " + as_markdown_text(cell) + ' ';
    text += "|\n";
    if (&row != layout.rows.data()) continue;
    for (const std::string& cell : layout.rows.at(1)) text += parse_number(cell) ? "|--:" : "|---";
    text += "|\n";
  }
  return text;
}

/// Markdown keeps the layout of indented lines.
std::string lines_of(const Cells& lines, std::string_view indent) {
  std::string text;
  for (const std::string& line : lines)
    text += fmt::format("{}{}\n", line.empty() ? "" : indent, on_one_line(line));
  return text;
}

}  // namespace

std::string print_for_people(const Cells& headline, const Sections& sections, bool as_markdown) {
  Cells blocks;
  if (as_markdown) {
    for (const std::string& line : headline)
      blocks.push_back(as_markdown_text(on_one_line(line)) + '\n');
  } else if (!headline.empty()) {
    blocks.push_back(lines_of(headline, ""));
  }
  for (const Section* section : sections) {
    std::map<int, Rows> parts;
    for (RowIndex row = 0; row < section->table.size; ++row)
      parts[section->parts[row]].push_back(row);
    for (const auto& [part, rows] : parts) {
      const Cells& titles = section->part_titles;
      blocks.push_back((as_markdown ? markdown_table : text_table)(
          titles.empty() ? section->title : titles.at(part), lay_out(*section, rows)));
    }
    if (!section->notes.empty())
      blocks.push_back(lines_of(section->notes, as_markdown ? "    " : ""));
  }
  return join(blocks, "\n");
}

}  // namespace nbodymark
