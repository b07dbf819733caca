#include "nbodymark/core/command_line.hpp"

#undef exit  // SimGrid's compiler makes it a macro, and CLI11 has a method of that name
#include <CLI/CLI.hpp>

#include <algorithm>
#include <utility>

#include "nbodymark/core/build_info.hpp"
#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

/// CLI11 takes its arguments last first, and would give "--label=" the next one as its value.
std::vector<std::string> for_cli11(std::span<const std::string> arguments) {
  std::vector<std::string> split_up;
  for (const std::string& argument : arguments) {
    const bool empty_value =
        argument.starts_with("--") && argument.find('=') + 1 == argument.size();
    split_up.push_back(empty_value ? argument.substr(0, argument.size() - 1) : argument);
    if (empty_value) split_up.emplace_back();
  }
  std::ranges::reverse(split_up);
  return split_up;
}

}  // namespace

CommandLine::CommandLine(std::string program, std::string description, std::string examples)
    : program_(std::move(program)),
      description_(std::move(description)),
      examples_(std::move(examples)) {}

void CommandLine::option(std::string names, std::string value_name, std::string help,
                         Handler handler) {
  entries_.push_back({Kind::option, std::move(names), std::move(value_name), std::move(help),
                      heading_, std::move(handler)});
}

void CommandLine::list(std::string names, std::string value_name, std::string help,
                       Handler handler) {
  option(std::move(names), std::move(value_name) + ",...", std::move(help), std::move(handler));
  entries_.back().kind = Kind::list;
}

void CommandLine::repeated(std::string names, std::string value_name, std::string help,
                           Handler handler) {
  option(std::move(names), std::move(value_name), std::move(help), std::move(handler));
  entries_.back().kind = Kind::repeated;
}

void CommandLine::flag(std::string names, std::string help, bool& target) {
  option(std::move(names), "", std::move(help), [&target](auto&, auto&) { target = true; });
  entries_.back().kind = Kind::flag;
}

void CommandLine::positionals(std::string name, std::string help, Handler handler) {
  option(std::move(name), "", std::move(help), std::move(handler));
  entries_.back().kind = Kind::positionals;
}

std::optional<std::string> CommandLine::parse(std::span<const std::string> arguments) {
  CLI::App app(description_, program_);
  app.footer(examples_);
  app.get_formatter()->column_width(32);
  const BuildInfo build = build_info();
  app.set_version_flag("--version",
                       fmt::format("{} {} ({})", program_, build.version, build.commit));
  std::vector<const CLI::Option*> options;
  for (const Entry& entry : entries_) {
    CLI::Option* option = entry.kind == Kind::flag
                              ? app.add_flag(entry.names)->disable_flag_override()
                              : app.add_option(entry.names)->type_name(entry.value_name);
    if (entry.kind == Kind::positionals) option->expected(0, -1)->allow_extra_args();
    options.push_back(option->description(entry.help)->group(entry.heading)->take_all());
  }
  try {
    app.parse(for_cli11(arguments));
  } catch (const CLI::CallForHelp&) {
    return app.help();
  } catch (const CLI::CallForVersion& version) {
    return fmt::format("{}\n", version.what());
  } catch (const CLI::ParseError& error) {
    throw usage_error("{}; see {} --help", error.what(), program_);
  }

  for (std::size_t at = 0; at < entries_.size(); ++at) {
    Entry& entry = entries_[at];
    const std::vector<std::string>& values = options[at]->results();
    entry.given = !values.empty();
    const std::string flag = options[at]->get_name();
    for (const std::string& value :
         std::span(values).last(entry.kind == Kind::option && entry.given ? 1 : values.size())) {
      if (entry.kind != Kind::list) {
        entry.handler(value, flag);
        continue;
      }
      for (const std::string_view item : split(value, ','))
        entry.handler(std::string(trim(item)), flag);
    }
  }
  return std::nullopt;
}

bool CommandLine::has(std::string_view names) const {
  return std::ranges::count(entries_, names, &Entry::names) > 0;
}

bool CommandLine::given(std::string_view names) const {
  const auto entry = std::ranges::find(entries_, names, &Entry::names);
  if (entry == entries_.end()) throw std::logic_error("no such flag was added");
  return entry->given;
}

}  // namespace nbodymark
