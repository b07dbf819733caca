#include <algorithm>
#include <cstring>

#include "nbodymark/comm/native.hpp"
#include "nbodymark/core/machine.hpp"
#include "src/sweep/backends/backend.hpp"

namespace nbodymark {
namespace {

template <class Word>
void write_words(const Segment segment, std::byte* to, std::size_t count, std::uint64_t flip) {
  for (std::size_t at = 0; at < count; ++at) {
    const auto word =
        static_cast<Word>(segment.pattern.bits(segment.rank, segment.first_index + at) ^ flip);
    std::memcpy(to + at * sizeof word, &word, sizeof word);
  }
}

/// Writes the segment's first period, or as much as it has, and returns how many bytes that is.
std::size_t write_period(const Segment& segment, std::byte* to, bool as_poison) {
  const std::size_t width = segment.pattern.element_bytes();
  auto* write = write_words<std::uint64_t>;
  if (width == 1) write = write_words<std::uint8_t>;
  if (width == 2) write = write_words<std::uint16_t>;
  if (width == 4) write = write_words<std::uint32_t>;
  const std::size_t count = std::min<std::size_t>(segment.elements, Pattern::kPeriod);
  write(segment, to, count, as_poison ? ~std::uint64_t{0} : 0);
  return count * width;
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
    const std::size_t bytes = segment.elements * segment.pattern.element_bytes();
    const std::size_t period_bytes = write_period(segment, segment.data, as_poison);
    for (std::size_t done = period_bytes; done < bytes; done += period_bytes)
      std::memcpy(segment.data + done, segment.data, std::min(period_bytes, bytes - done));
  }

  std::uint64_t count_wrong(const Segment& segment) override {
    const std::size_t width = segment.pattern.element_bytes();
    const std::size_t bytes = segment.elements * width;
    auto* const right = reinterpret_cast<std::byte*>(period_.data());
    const std::size_t period_bytes = write_period(segment, right, false);
    std::uint64_t wrong = 0;
    for (std::size_t done = 0; done < bytes; done += period_bytes) {
      const std::size_t length = std::min(period_bytes, bytes - done);
      if (std::memcmp(segment.data + done, right, length) == 0) continue;
      for (std::size_t at = 0; at < length; at += width)
        wrong += std::memcmp(segment.data + done + at, right + at, width) != 0 ? 1 : 0;
    }
    return wrong;
  }

 private:
  std::vector<std::uint64_t> period_ = std::vector<std::uint64_t>(Pattern::kPeriod);
};

class HostBackendKind final : public SweepBackendKind {
 public:
  explicit HostBackendKind(int ranks_on_host) : ranks_on_host_(ranks_on_host) {}

  [[nodiscard]] std::string lacks(const Operation& operation, const Call& call,
                                  int ranks) const override {
    return mpi_lacks(operation, call, ranks);
  }
  [[nodiscard]] double available_bytes() const override {
    return available_memory_bytes() / ranks_on_host_;
  }
  [[nodiscard]] bool shares_memory_with_library() const override { return true; }
  [[nodiscard]] DeviceInfo describe_device(int /*local_rank*/) const override {
    return {0, "host", cpu_model()};
  }
  std::unique_ptr<SweepBackend> connect(const Communicator& processes) override {
    return make_mpi_backend(processes, make_host_memory(), true);
  }

 private:
  int ranks_on_host_;
};

}  // namespace

std::shared_ptr<Memory> make_host_memory() { return std::make_shared<HostMemory>(); }

std::unique_ptr<SweepBackendKind> host_backend_kind(const Job& job) {
  return std::make_unique<HostBackendKind>(job.host.size());
}

}  // namespace nbodymark
