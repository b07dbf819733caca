#include <algorithm>
#include <numeric>
#include <utility>

#include "src/sweep/replay/replay.hpp"

namespace nbodymark {
namespace {

using Group = std::vector<std::uint64_t>;

std::uint64_t bytes_of(const Group& group) {
  return std::accumulate(group.begin(), group.end(), std::uint64_t{0});
}

class FusingBackend final : public SweepBackend {
 public:
  FusingBackend(SweepBackend& real, int local_ranks, std::vector<Group> groups)
      : real_(real), groups_(std::move(groups)), calls_(local_ranks) {
    std::uint64_t largest_bytes = 1;
    for (const Group& group : groups_) {
      if (group.size() > 1) largest_bytes = std::max(largest_bytes, bytes_of(group));
    }
    for (int local = 0; local < local_ranks; ++local)
      fused_.push_back(real.memory(local).allocate(largest_bytes));
  }

  [[nodiscard]] BackendRules rules() const override { return real_.rules(); }
  void select(const Operation& operation, const Messaging& messaging) override {
    real_.select(operation, messaging);
  }
  Memory& memory(int local_rank) override { return real_.memory(local_rank); }
  void wait() override { real_.wait(); }
  void mark_progress(const Action& on_progress) override { real_.mark_progress(on_progress); }
  Action record(const Action& calls) override { return real_.record(calls); }

  void run(std::span<const Call> whole) override {
    std::size_t offset_bytes = 0;
    for (const Group& group : groups_) {
      const bool fuses = group.size() > 1;
      for (std::size_t local = 0; local < whole.size(); ++local) {
        Call& call = calls_[local] = whole[local];
        call.block_elements = bytes_of(group) / call.type.bytes;
        call.in_place = fuses;
        call.send = fuses ? fused_[local].get() : call.send + offset_bytes;
        call.receive = fuses ? fused_[local].get() : call.receive + offset_bytes;
        if (fuses) copy_each(group, local, call.send, whole[local].send + offset_bytes);
      }
      real_.run(calls_);
      for (std::size_t local = 0; fuses && local < whole.size(); ++local) {
        copy_each(group, local, whole[local].receive + offset_bytes, fused_[local].get());
      }
      offset_bytes += bytes_of(group);
    }
  }

 private:
  void copy_each(const Group& group, std::size_t local, std::byte* to, const std::byte* from) {
    for (const std::uint64_t bytes : group) {
      memory(static_cast<int>(local))
          .copy(std::exchange(to, to + bytes), std::exchange(from, from + bytes), bytes);
    }
  }

  SweepBackend& real_;
  std::vector<Group> groups_;
  std::vector<Call> calls_;
  std::vector<Buffer> fused_;
};

}  // namespace

std::vector<Group> fusion_groups(std::span<const std::uint64_t> tensor_bytes,
                                 std::uint64_t threshold_bytes) {
  std::vector<Group> groups;
  std::uint64_t filled_bytes = 0;
  for (const std::uint64_t bytes : tensor_bytes) {
    if (groups.empty() || filled_bytes + bytes > threshold_bytes) {
      groups.emplace_back();
      filled_bytes = 0;
    }
    groups.back().push_back(bytes);
    filled_bytes += bytes;
  }
  return groups;
}

std::unique_ptr<SweepBackend> make_fusing_backend(SweepBackend& real, int local_ranks,
                                                  std::vector<Group> groups) {
  return std::make_unique<FusingBackend>(real, local_ranks, std::move(groups));
}

}  // namespace nbodymark
