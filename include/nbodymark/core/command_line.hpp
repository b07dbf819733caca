#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nbodymark {

/// A program's flags. It keeps CLI11, which is slow to compile, in one source file.
class CommandLine {
 public:
  /// Gets one value, and the flag's name for its error messages.
  using Handler = std::function<void(const std::string& value, const std::string& flag)>;

  CommandLine(std::string program, std::string description, std::string examples);

  /// The flags that follow go under this heading in the help; with none, they are left out of it.
  void section(std::string heading) { heading_ = std::move(heading); }

  /// `names` is as in "-N,--sizes". If the flag is repeated, its last value counts.
  void option(std::string names, std::string value_name, std::string help, Handler handler);
  /// Takes comma lists, and may be repeated. The handler gets each item.
  void list(std::string names, std::string value_name, std::string help, Handler handler);
  /// May be repeated. The handler gets each value whole.
  void repeated(std::string names, std::string value_name, std::string help, Handler handler);
  void flag(std::string names, std::string help, bool& target);
  /// Arguments that are not flags.
  void positionals(std::string name, std::string help, Handler handler);

  /// Runs the handlers, in the order in which they were added, and throws usage errors. Returns
  /// the text to print instead of running, if --help or --version was given.
  std::optional<std::string> parse(std::span<const std::string> arguments);

  /// Call this after parse(), with `names` exactly as the flag was added.
  [[nodiscard]] bool given(std::string_view names) const;
  [[nodiscard]] bool has(std::string_view names) const;

 private:
  enum class Kind { option, list, repeated, flag, positionals };
  struct Entry {
    Kind kind;
    std::string names;
    std::string value_name;
    std::string help;
    std::string heading;
    Handler handler;
    bool given = false;
  };

  std::string program_;
  std::string description_;
  std::string examples_;
  std::string heading_ = "Options";
  std::vector<Entry> entries_;
};

}  // namespace nbodymark
