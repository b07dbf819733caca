#include <algorithm>
#include <cstring>

#include "nbodymark/core/machine.hpp"
#include "src/sweep/benchmarks/mpi_rank.hpp"
#include "src/sweep/fabric/fabric.hpp"

namespace nbodymark {
namespace {

/// Calls `work` with the segment as unsigned integers of its elements' width.
template <class Work>
auto with_words(const Segment& segment, const Work& work) {
  switch (segment.pattern.element_bytes()) {
    case 1:
      return work(reinterpret_cast<std::uint8_t*>(segment.data));
    case 2:
      return work(reinterpret_cast<std::uint16_t*>(segment.data));
    case 4:
      return work(reinterpret_cast<std::uint32_t*>(segment.data));
    default:
      return work(reinterpret_cast<std::uint64_t*>(segment.data));
  }
}

class HostMemory final : public Memory {
 public:
  /// From MPI_Alloc_mem, as IMB's buffers are: their alignment moves some times by a tenth.
  Buffer allocate(std::size_t bytes) override {
    void* data = nullptr;
    check_mpi(MPI_Alloc_mem(static_cast<MPI_Aint>(bytes), MPI_INFO_NULL, static_cast<void*>(&data)),
              "MPI_Alloc_mem");
    return {static_cast<std::byte*>(std::memset(data, 0, bytes)),
            [](std::byte* owned) { MPI_Free_mem(owned); }};
  }

  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override {
    std::copy_n(from, bytes, to);
  }

  void fill(const Segment& segment, bool as_poison) override {
    const std::uint64_t flip = as_poison ? ~std::uint64_t{0} : 0;
    with_words(segment, [segment, flip]<class Word>(Word* words) {
      const Segment local = segment;  // which the stores cannot alias
      for (std::size_t at = 0; at < local.elements; ++at) {
        words[at] =
            static_cast<Word>(local.pattern.bits(local.rank, local.first_index + at) ^ flip);
      }
    });
  }

  std::uint64_t count_wrong(const Segment& segment) override {
    return with_words(segment, [&]<class Word>(const Word* words) {
      std::uint64_t wrong = 0;
      for (std::size_t at = 0; at < segment.elements; ++at) {
        wrong += words[at] !=
                 static_cast<Word>(segment.pattern.bits(segment.rank, segment.first_index + at));
      }
      return wrong;
    });
  }
};

class HostFabric final : public Fabric {
 public:
  explicit HostFabric(const Communicator& processes) : mpi_(processes) {}

  [[nodiscard]] FabricRules rules() const override { return kMpiRules; }
  Memory& memory(int /*local_rank*/) override { return memory_; }
  void select(const Benchmark& benchmark) override { benchmark_ = &benchmark; }
  void run(std::span<const Call> calls) override { mpi_.run(*benchmark_, calls.front()); }
  void wait() override {}
  Action record(const Action& calls) override { return calls; }

 private:
  HostMemory memory_;
  MpiRank mpi_;
  const Benchmark* benchmark_ = nullptr;
};

class HostFabricKind final : public FabricKind {
 public:
  explicit HostFabricKind(int ranks_on_host) : ranks_on_host_(ranks_on_host) {}

  [[nodiscard]] std::string lacks(const Benchmark& benchmark, const Call& call,
                                  int ranks) const override {
    return mpi_lacks(benchmark, call, ranks);
  }
  [[nodiscard]] double available_bytes() const override {
    return available_memory_bytes() / ranks_on_host_;
  }
  [[nodiscard]] std::string describe_device(int /*local_rank*/) const override {
    return "device  0 [host] " + cpu_model();
  }
  std::unique_ptr<Fabric> connect(const Communicator& processes) override {
    return std::make_unique<HostFabric>(processes);
  }

 private:
  int ranks_on_host_;
};

}  // namespace

std::unique_ptr<FabricKind> host_fabric_kind(const Job& job) {
  return std::make_unique<HostFabricKind>(job.host.size());
}

}  // namespace nbodymark
