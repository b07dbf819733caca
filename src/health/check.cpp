#include "src/health/check.hpp"

#include <algorithm>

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

bool Suspects::keeps_rows_of(const std::string& host, const Endpoints& ends) const {
  const auto is_host = [&](int end) { return ends.names[end] == host; };
  return hosts.empty() || std::ranges::any_of(hosts, is_host) ||
         std::ranges::any_of(witnesses, is_host);
}

void record(const CheckContext& context, std::vector<ProbeRow> rows, const Suspects& suspects) {
  std::erase_if(rows, [&](const ProbeRow& row) {
    return row.status != Status::wrong && !suspects.keeps_rows_of(row.host, context.ends);
  });
  context.session.append(ResultKind::probe, std::move(rows));
}

}  // namespace nbodymark
