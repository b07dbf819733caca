#include "src/health/check.hpp"

namespace nbodymark {
namespace {

// A member of a row, to bytes and back.
void pack(std::vector<char>& bytes, const std::string& text) {
  bytes.insert(bytes.end(), text.c_str(), text.c_str() + text.size() + 1);
}
template <Plain T>
void pack(std::vector<char>& bytes, const T& value) {
  const auto* first = reinterpret_cast<const char*>(&value);
  bytes.insert(bytes.end(), first, first + sizeof value);
}
void unpack(const char*& next, std::string& text) {
  text = next;
  next += text.size() + 1;
}
template <Plain T>
void unpack(const char*& next, T& value) {
  std::copy_n(next, sizeof value, reinterpret_cast<char*>(&value));
  next += sizeof value;
}

}  // namespace

std::map<int, std::vector<int>> CheckContext::threads_by(Topology::Level level) const {
  std::map<int, std::vector<int>> threads;
  for (int thread = 0; thread < std::ssize(cores); ++thread)
    threads[session.job.cores.topology().locate(cores[thread].front()).*level].push_back(thread);
  return threads;
}

std::vector<ProbeRow> gather_rows(const Communicator& ranks, const std::vector<ProbeRow>& own) {
#define NBODYMARK_PACK(name, type, meaning) pack(bytes, row.name);
#define NBODYMARK_UNPACK(name, type, meaning) unpack(next, row.name);
  std::vector<char> bytes;
  for (const ProbeRow& row : own) {
    NBODYMARK_PROBE_COLUMNS(NBODYMARK_PACK)
  }
  bytes = ranks.gather(bytes);
  std::vector<ProbeRow> all;
  for (const char* next = bytes.data(); next != bytes.data() + bytes.size();) {
    ProbeRow& row = all.emplace_back();
    NBODYMARK_PROBE_COLUMNS(NBODYMARK_UNPACK)
  }
  return all;
}

}  // namespace nbodymark
