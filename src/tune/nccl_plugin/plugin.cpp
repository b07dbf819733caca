// A tuner plugin for NCCL 2.22 and later, which applies the file that --tune wrote. It changes only
// the algorithm and the protocol, only where a row matches, and only to a pair that NCCL itself
// finds usable for the call. NCCL installs no header for plugins, so the types are declared here.

#include <cstdlib>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "src/tune/nccl_plugin/row.hpp"

namespace nbodymark::nccl_plugin {
namespace {

// Values of ncclResult_t.
constexpr int kSuccess = 0;
constexpr int kSystemError = 2;
constexpr int kInvalidUsage = 5;

using Logger = void (*)(int level, unsigned long flags, const char* file, int line,
                        const char* format, ...);
using Rows = std::vector<Row>;

/// A rank that went on without the file would choose other algorithms than its peers, and hang.
int refuse(const char* path, const std::string& reason) {
  std::fprintf(stderr, "nbodymark's NCCL tuner cannot use %s=%s: %s\n", kFileVariable, path,
               reason.c_str());
  return kInvalidUsage;
}

/// NCCL calls it for each new communicator.
int init(std::size_t ranks, std::size_t nodes, Logger /*logger*/, void** context) noexcept try {
  auto rows = std::make_unique<Rows>();
  if (const char* path = std::getenv(kFileVariable); path != nullptr && *path != 0) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      const std::size_t start = line.find_first_not_of(" \t\r\xEF\xBB\xBF");
      if (start == std::string::npos || line[start] == '#') continue;
      const std::optional<Row> row = parse_row(&line[start]);
      if (!row) return refuse(path, "this line is not a rule: " + line);
      if (row->ranks == static_cast<int>(ranks) &&
          (row->nodes == kAnyNodes || row->nodes == static_cast<int>(nodes)))
        rows->push_back(*row);
    }
    if (!file.eof()) return refuse(path, "this host cannot read it");
  }
  *context = rows.release();
  return kSuccess;
} catch (const std::exception&) {
  return kSystemError;
}

/// Despite its type, `costs` points at one array of floats, by algorithm and then protocol. NCCL
/// takes the cheapest pair, and marks those that cannot run with -1.
int choose(void* context, int collective, std::size_t bytes, int /*operations*/, float** costs,
           int algorithms, int protocols, int* /*channels*/) {
  for (const Row& row : *static_cast<const Rows*>(context)) {
    if (row.collective != collective || bytes < row.first_bytes || bytes > row.last_bytes ||
        row.algorithm >= algorithms || row.protocol >= protocols)
      continue;
    float& cost = reinterpret_cast<float*>(costs)[row.algorithm * protocols + row.protocol];
    if (cost > 0) cost = 0;
    break;
  }
  return kSuccess;
}

/// Ranks may differ in whether their buffers are registered, so that is not looked at.
int choose_v4(void* context, int collective, std::size_t bytes, int operations, float** costs,
              int algorithms, int protocols, int /*is_registered*/, int* channels) {
  return choose(context, collective, bytes, operations, costs, algorithms, protocols, channels);
}

int destroy(void* context) {
  delete static_cast<Rows*>(context);
  return kSuccess;
}

}  // namespace

template <class Choose>
struct Tuner {
  const char* name;
  int (*init)(std::size_t, std::size_t, Logger, void**);
  Choose* choose;
  int (*destroy)(void*);
};

// NCCL looks for the newest version that it knows, and falls back to these.
extern "C" {
extern const Tuner<decltype(choose)> ncclTunerPlugin_v3{"nbodymark", init, choose, destroy};
extern const Tuner<decltype(choose_v4)> ncclTunerPlugin_v4{"nbodymark", init, choose_v4, destroy};
}

}  // namespace nbodymark::nccl_plugin
