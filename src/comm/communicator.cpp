// Bookkeeping uses the PMPI names, so that a profiler, or a test that plants faults, sees only the
// calls under test.

#include "nbodymark/comm/communicator.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <numeric>
#include <thread>
#include <utility>

#include "nbodymark/comm/native.hpp"
#include "nbodymark/core/stopwatch.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

constexpr int kWakeTag = 1;
constexpr double kWakeUp = -1;

void reduce_in_place(void* values, std::size_t count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  check_mpi(PMPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count), type, op, comm),
            "MPI_Allreduce");
}

std::vector<int> offsets_of(const std::vector<int>& counts) {
  std::vector<int> offsets(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
  return offsets;
}

void tell_sleeper(MPI_Comm comm, int sleeper, double seconds) {
  check_mpi(PMPI_Send(&seconds, 1, MPI_DOUBLE, sleeper, kWakeTag, comm), "MPI_Send");
}

}  // namespace

Communicator::Communicator(std::shared_ptr<const Native> native) : native_(std::move(native)) {
  check_mpi(MPI_Comm_set_errhandler(native_->handle, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  MPI_Comm_rank(native_->handle, &rank_);
  MPI_Comm_size(native_->handle, &size_);
}

std::optional<Communicator> Communicator::split(int part, int place) const {
  MPI_Comm made = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(native_->handle, part < 0 ? MPI_UNDEFINED : part, place, &made),
            "MPI_Comm_split");
  if (made == MPI_COMM_NULL) return std::nullopt;
  return Communicator(std::make_shared<Native>(made));
}

Communicator Communicator::same_host() const {
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(native_->handle, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part),
            "MPI_Comm_split_type");
  return Communicator(std::make_shared<Native>(part));
}

void Communicator::barrier() const { check_mpi(MPI_Barrier(native_->handle), "MPI_Barrier"); }

// Naps grow with the wait: each waking disturbs a timed thread on this core, and each nap may
// delay the next case by its length.
void Communicator::sleep_until_woken(const std::function<void(double)>& told) const {
  const Stopwatch waited;
  for (double seconds = 0;; told(seconds)) {
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi(PMPI_Irecv(&seconds, 1, MPI_DOUBLE, 0, kWakeTag, native_->handle, &request),
              "MPI_Irecv");
    // A simulator's ranks share one thread, so a wait there takes no core.
    int arrived = is_simulated() ? 1 : 0;
    if (arrived != 0) check_mpi(PMPI_Wait(&request, MPI_STATUS_IGNORE), "MPI_Wait");
    while (arrived == 0) {
      check_mpi(PMPI_Test(&request, &arrived, MPI_STATUS_IGNORE), "MPI_Test");
      if (arrived != 0) break;
      const double nap_seconds = std::clamp(waited.seconds() / 16, 1e-3, 0.1);
      std::this_thread::sleep_for(std::chrono::duration<double>(nap_seconds));
    }
    if (seconds == kWakeUp) return;
  }
}

void Communicator::tell_last_sleeper(double seconds) const {
  tell_sleeper(native_->handle, size_ - 1, seconds);
}

void Communicator::wake_from(int first_sleeper) const {
  for (int sleeper = first_sleeper; sleeper < size_; ++sleeper)
    tell_sleeper(native_->handle, sleeper, kWakeUp);
}

void Communicator::agree(const std::function<void()>& work) const {
  std::optional<Error> error;
  try {
    work();
  } catch (const std::exception& exception) {
    error = as_error(exception);
  }
  const int first_failed = first_rank_where(error.has_value());
  if (first_failed == size_) return;

  ExitCode code = error ? error->code() : ExitCode::ok;
  std::string message = error ? error->what() : "";
  if (!is_root()) message = fmt::format("rank {} on {}: {}", rank_, host_name(), message);
  broadcast(code, first_failed);
  broadcast(message, first_failed);
  throw SharedError(Error(code, message));
}

void Communicator::sum(std::span<double> values) const {
  reduce_in_place(values.data(), values.size(), MPI_DOUBLE, MPI_SUM, native_->handle);
}

void Communicator::sum(std::span<long double> values) const {
  reduce_in_place(values.data(), values.size(), MPI_LONG_DOUBLE, MPI_SUM, native_->handle);
}

std::uint64_t Communicator::sum(std::uint64_t value) const {
  reduce_in_place(&value, 1, MPI_UINT64_T, MPI_SUM, native_->handle);
  return value;
}

void Communicator::max(std::span<double> values) const {
  reduce_in_place(values.data(), values.size(), MPI_DOUBLE, MPI_MAX, native_->handle);
}

void Communicator::min(std::span<double> values) const {
  reduce_in_place(values.data(), values.size(), MPI_DOUBLE, MPI_MIN, native_->handle);
}

double Communicator::max(double value) const {
  max({&value, 1});
  return value;
}

int Communicator::min(int value) const {
  reduce_in_place(&value, 1, MPI_INT, MPI_MIN, native_->handle);
  return value;
}

void Communicator::broadcast(std::string& text, int root) const {
  std::size_t length = text.size();
  broadcast(length, root);
  text.resize(length);
  broadcast_bytes(text.data(), length, root);
}

std::vector<std::string> Communicator::all_gather(const std::string& text) const {
  const std::vector<int> lengths = all_gather(static_cast<int>(text.size()));
  const std::vector<int> offsets = offsets_of(lengths);
  std::string joined(offsets.back() + lengths.back(), '\0');
  check_mpi(PMPI_Allgatherv(text.data(), lengths[rank_], MPI_CHAR, joined.data(), lengths.data(),
                            offsets.data(), MPI_CHAR, native_->handle),
            "MPI_Allgatherv");
  std::vector<std::string> texts(size_);
  for (int rank = 0; rank < size_; ++rank)
    texts[rank] = joined.substr(offsets[rank], lengths[rank]);
  return texts;
}

void Communicator::broadcast_bytes(void* data, std::size_t bytes, int root) const {
  constexpr std::size_t kPieceBytes = 1 << 30;
  for (std::size_t done = 0; done < bytes; done += kPieceBytes) {
    check_mpi(PMPI_Bcast(static_cast<std::byte*>(data) + done,
                         static_cast<int>(std::min(kPieceBytes, bytes - done)), MPI_BYTE, root,
                         native_->handle),
              "MPI_Bcast");
  }
}

void Communicator::all_gather_bytes(const void* part, void* whole, std::size_t bytes) const {
  const int count = static_cast<int>(bytes);
  check_mpi(PMPI_Allgather(part, count, MPI_BYTE, whole, count, MPI_BYTE, native_->handle),
            "MPI_Allgather");
}

void Communicator::scatter_items(const void* whole, void* part, std::size_t count,
                                 std::size_t item_bytes) const {
  const std::vector<int> counts = all_gather(static_cast<int>(count));
  const ContiguousType item(item_bytes, MPI_BYTE);
  check_mpi(PMPI_Scatterv(whole, counts.data(), offsets_of(counts).data(), item.handle(), part,
                          counts[rank_], item.handle(), 0, native_->handle),
            "MPI_Scatterv");
}

void Communicator::gather_items(const void* part, void* whole, std::size_t count,
                                std::size_t item_bytes) const {
  const std::vector<int> counts = all_gather(static_cast<int>(count));
  const ContiguousType item(item_bytes, MPI_BYTE);
  check_mpi(PMPI_Gatherv(part, counts[rank_], item.handle(), whole, counts.data(),
                         offsets_of(counts).data(), item.handle(), 0, native_->handle),
            "MPI_Gatherv");
}

std::string host_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
  int length = 0;
  check_mpi(MPI_Get_processor_name(name.data(), &length), "MPI_Get_processor_name");
  return name.data();
}

std::string mpi_library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  check_mpi(MPI_Get_library_version(text.data(), &length), "MPI_Get_library_version");
  std::string line(trim(split(text.data(), '\n').front()));
  std::ranges::replace(line, '\t', ' ');
  return line;
}

bool is_simulated() { return mpi_library_version().starts_with("SMPI"); }

}  // namespace nbodymark
