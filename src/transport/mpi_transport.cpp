#include "nbodymark/transport/mpi_transport.hpp"

#include <cstring>
#include <utility>
#include <vector>

#include "src/transport/mpi_collectives.hpp"

namespace nbodymark {
namespace {

constexpr int kTransferTag = 2;

class MpiTransport final : public Transport {
 public:
  explicit MpiTransport(Communicator ranks)
      : ranks_(std::move(ranks)), comm_(ranks_.native().handle), collectives_(ranks_) {}

  void begin_transfers(std::span<const Message> sends, std::span<const Message> receives) override {
    for (const Message& message : receives) {
      const Extent extent(message.bytes, MPI_BYTE);
      check_mpi(MPI_Irecv(message.data, extent.count(), extent.type(), message.peer, kTransferTag,
                          comm_, &requests_.emplace_back()),
                "MPI_Irecv");
    }
    for (const Message& message : sends) {
      const Extent extent(message.bytes, MPI_BYTE);
      check_mpi(MPI_Isend(message.data, extent.count(), extent.type(), message.peer, kTransferTag,
                          comm_, &requests_.emplace_back()),
                "MPI_Isend");
    }
  }

  void advance() override {
    if (requests_.empty()) return;
    int finished = 0;
    check_mpi(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &finished,
                          MPI_STATUSES_IGNORE),
              "MPI_Testall");
    if (finished != 0) requests_.clear();
  }

  void finish_transfers() override {
    if (requests_.empty()) return;
    check_mpi(
        MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
        "MPI_Waitall");
    requests_.clear();
  }

  void run(const Call& call) override { collectives_.run(call); }

 private:
  Communicator ranks_;
  MPI_Comm comm_;
  MpiCollectives collectives_;
  std::vector<MPI_Request> requests_;
};

}  // namespace

Buffer mpi_buffer(std::size_t bytes) {
  void* data = nullptr;
  check_mpi(MPI_Alloc_mem(static_cast<MPI_Aint>(bytes), MPI_INFO_NULL, static_cast<void*>(&data)),
            "MPI_Alloc_mem");
  return {static_cast<std::byte*>(std::memset(data, 0, bytes)),
          [](std::byte* owned) { MPI_Free_mem(owned); }};
}

std::unique_ptr<Transport> make_mpi_transport(const Communicator& ranks) {
  return std::make_unique<MpiTransport>(ranks);
}

}  // namespace nbodymark
