#include <nlohmann/json.hpp>

#include <algorithm>

#include "nbodymark/schema/credentials.hpp"
#include "src/report/print/printers.hpp"

namespace nbodymark {
namespace {

std::string xml_text(const std::string& text) {
  std::string out;
  for (const unsigned char c : valid_text(text)) {
    if (c == '\n' || c == '<' || c == '>' || c == '&' || c == '"') {
      out += fmt::format("&#{};", c);
    } else {
      out += c < ' ' ? ' ' : static_cast<char>(c);
    }
  }
  return out;
}

}  // namespace

std::string valid_text(const std::string& text) {
  using nlohmann::json;
  return json::parse(
      json(without_credentials(text)).dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string print_junit(const Document& document) {
  if (!document.passed)
    throw usage_error(
        "--format junit needs a verdict, as from compare --fail-above, summary --require or "
        "health");
  // The first test is the verdict itself, since a failure need not belong to any one case.
  std::vector<TestCase> tests{{"verdict", *document.passed ? "" : join(document.headline, "\n")}};
  tests.insert(tests.end(), document.tests.begin(), document.tests.end());
  std::string out = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"nbodymark\" "
      "tests=\"{}\" failures=\"{}\">\n",
      tests.size(), std::ssize(tests) - std::ranges::count(tests, "", &TestCase::failure));
  for (const auto& [name, failure] : tests) {
    out += fmt::format(R"(<testcase classname="nbodymark" name="{}">)", xml_text(name));
    if (!failure.empty())
      out += fmt::format(R"(<failure message="{0}">{0}</failure>)", xml_text(failure));
    out += "</testcase>\n";
  }
  return out + "</testsuite>\n</testsuites>\n";
}

}  // namespace nbodymark
