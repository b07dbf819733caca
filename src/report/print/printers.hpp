#pragma once

#include "nbodymark/report/document.hpp"

namespace nbodymark {

using Sections = std::vector<const Section*>;

/// Aligned text, or else Markdown.
std::string print_for_people(const Cells& headline, const Sections& sections, bool as_markdown);
/// With numbers that read back exactly.
std::string print_csv(const Section& section);
std::string print_json(const Document& document, const Sections& sections,
                       const Messages& messages);

/// Throws a usage error if the document has no verdict.
std::string print_junit(const Document& document);
/// The text format of node_exporter's textfile collector. Throws a usage error without gauges.
std::string print_prometheus(const Document& document);

/// Without credentials, and with what is not UTF-8 replaced, which strict parsers would refuse.
std::string valid_text(const std::string& text);

}  // namespace nbodymark
