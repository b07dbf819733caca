

#include <algorithm>

#include "nbodymark/collective/fabric.hpp"
#include "nbodymark/core/machine.hpp"
#include "nbodymark/transport/mpi_transport.hpp"

namespace nbodymark {
namespace {

/// Calls `work` with the stretch as unsigned integers of its elements' width.
template <class Work>
auto with_words(const Stretch& stretch, const Work& work) {
  switch (stretch.pattern.element_bytes()) {
    case 1:
      return work(reinterpret_cast<std::uint8_t*>(stretch.data));
    case 2:
      return work(reinterpret_cast<std::uint16_t*>(stretch.data));
    case 4:
      return work(reinterpret_cast<std::uint32_t*>(stretch.data));
    default:
      return work(reinterpret_cast<std::uint64_t*>(stretch.data));
  }
}

class HostMemory final : public Memory {
 public:
  Buffer allocate(std::size_t bytes) override { return mpi_buffer(bytes); }

  void copy(std::byte* to, const std::byte* from, std::size_t bytes) override {
    std::copy_n(from, bytes, to);
  }

  void fill(const Stretch& stretch, bool as_poison) override {
    const std::uint64_t flip = as_poison ? ~std::uint64_t{0} : 0;
    with_words(stretch, [stretch, flip]<class Word>(Word* words) {
      const Stretch local = stretch;  // which the stores cannot alias
      for (std::size_t at = 0; at < local.elements; ++at) {
        words[at] =
            static_cast<Word>(local.pattern.bits(local.rank, local.first_index + at) ^ flip);
      }
    });
  }

  std::uint64_t count_wrong(const Stretch& stretch) override {
    return with_words(stretch, [&]<class Word>(const Word* words) {
      std::uint64_t wrong = 0;
      for (std::size_t at = 0; at < stretch.elements; ++at) {
        wrong += words[at] !=
                 static_cast<Word>(stretch.pattern.bits(stretch.rank, stretch.first_index + at));
      }
      return wrong;
    });
  }
};

class HostFabric final : public Fabric {
 public:
  explicit HostFabric(const Communicator& processes) : transport_(make_mpi_transport(processes)) {}

  Memory& memory(int /*local_rank*/) override { return memory_; }
  void run(std::span<const Call> calls) override { transport_->run(calls.front()); }
  void wait() override {}
  Action record(const Action& calls) override { return calls; }

 private:
  HostMemory memory_;
  std::unique_ptr<Transport> transport_;
};

class HostFabricKind final : public FabricKind {
 public:
  explicit HostFabricKind(int ranks_on_host) : ranks_on_host_(ranks_on_host) {}

  [[nodiscard]] FabricRules rules() const override { return kMpiRules; }
  [[nodiscard]] std::string lacks(const Call& call, int ranks) const override {
    return mpi_lacks(call, ranks);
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
