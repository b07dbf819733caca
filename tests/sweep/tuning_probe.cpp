// Asks the tuner's view of the MPI library, without timing anything.
//
//   tuning-probe write FILE INDEX RANKS   gives each operation on 2 to RANKS ranks a rule for the
//                                         INDEXth algorithm that --tune may choose, and prints the
//                                         export line and then those operations, if there are any
//   tuning-probe skip OPERATION RANKS HOSTS   prints why --tune would skip that, if it would

#include <mpi.h>

#include "nbodymark/table/text_file.hpp"
#include "src/tune/rules/advice.hpp"
#include "src/tune/rules/tuning_file.hpp"

namespace nbodymark {
namespace {

void write_rules(const Library& library, const std::string& path, std::size_t index,
                 int most_ranks) {
  std::vector<TuningRule> rules;
  for (const Operation& operation : operations()) {
    for (int ranks = 2; ranks <= most_ranks; ++ranks) {
      std::vector<Algorithm> all = library.algorithms(operation, ranks);
      // --tune drops two_proc where the library refuses it.
      std::erase_if(all, [&](const Algorithm& one) {
        return !one.unfit.empty() || one.is_fallback || (one.name == "two_proc" && ranks != 2);
      });
      if (index >= all.size()) continue;
      rules.push_back({&operation, ranks, std::nullopt, all[index]});
      if (library.has_ranges(operation)) rules.back().sizes = {1, 1 << 24};
      // MPICH's only algorithm for an operation is its built-in choice, so that changes nothing.
      if (library.rules_in(library.file_text({&rules.back(), 1})).at(0).algorithm.is_fallback)
        rules.pop_back();
    }
  }
  if (rules.empty()) return;
  sort_rules(rules);
  const std::string text = library.file_text(rules);
  if (library.file_text(library.rules_in(text)) != text)
    throw run_error("the rules are not read back as they were written");
  replace_file(path, text);
  fmt::print("{}", export_line(library.settings(path, rules)));
  for (const std::span<const TuningRule> own :
       grouped_by(std::span<const TuningRule>(rules), &TuningRule::operation))
    fmt::print("{} ", own.front().operation->name);
}

}  // namespace
}  // namespace nbodymark

int main(int argc, char** argv) try {
  using namespace nbodymark;
  const std::vector<std::string> words(argv + 1, argv + argc);
  prepare_tuning("mpi", words.at(1));
  MPI_Init(&argc, &argv);
  {
    const std::unique_ptr<Library> library = open_library("mpi");
    const int first = std::stoi(words.at(2));
    const int second = std::stoi(words.at(3));
    if (words[0] == "write") {
      write_rules(*library, words[1], first, second);
    } else {
      fmt::print("{}", library->skip_reason(*find_operation(words[1]), first, second));
    }
  }
  return MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
