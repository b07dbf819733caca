// An application that makes the legal collective calls which a benchmark does not: ranks describe
// the same data with different counts and types, arguments that MPI ignores hold null or differ by
// rank, buffers are in place, and reductions do not commute. Results are checked against the
// definitions in the MPI standard.
//
// Usage: legal-calls [OPERATION...]. It runs on the first 2, 3... and all ranks.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

namespace {

using Values = std::vector<unsigned>;

constexpr unsigned kGap = 0xDEADBEEF;

/// One call of an operation.
struct Case {
  MPI_Comm comm;
  int rank;
  int ranks;
  int length;   ///< of a block, in elements
  int variant;  ///< 0 to 2, which chooses the types, the root and the reduction
  bool in_place;

  [[nodiscard]] int root() const { return variant == 0 ? 0 : ranks - variant; }
  [[nodiscard]] bool is_root() const { return rank == root(); }
  /// A value for a count that MPI ignores.
  [[nodiscard]] int ignored_count() const { return rank % 2 * length; }
};

/// What a program holds in a datatype variable that only other ranks set.
constexpr MPI_Datatype kUnsetType{};

unsigned value_at(int from, int to, int index) {
  return 1 + from * 7919U + to * 104729U + index * 3U;
}

/// Blocks of values, described as single values, as one type for a block, or with gaps.
class Blocks {
 public:
  Blocks(int layout, int length, int blocks)
      : stride_(layout % 3 == 2 ? 2 : 1),
        length_(length),
        memory_(stride_ * length * blocks, kGap) {
    if (layout % 3 == 1) {
      MPI_Type_contiguous(length, MPI_UNSIGNED, &type);
    } else {
      MPI_Type_create_resized(MPI_UNSIGNED, 0, stride_ * MPI_Aint{sizeof(unsigned)}, &type);
      count = length;
    }
    MPI_Type_commit(&type);
    counts.assign(blocks, count);
    for (int block = 0; block < blocks; ++block) offsets.push_back(block * count);
    expected_ = memory_;
  }
  ~Blocks() { MPI_Type_free(&type); }
  Blocks(const Blocks&) = delete;
  Blocks& operator=(const Blocks&) = delete;

  void* data() { return memory_.data(); }
  void fill(int block, int from, int to) { write(memory_, block, from, to); }
  void expect(int block, int from, int to) { write(expected_, block, from, to); }
  [[nodiscard]] bool is_right() const { return memory_ == expected_; }

  MPI_Datatype type = MPI_DATATYPE_NULL;
  int count = 1;
  std::vector<int> counts;
  std::vector<int> offsets;

 private:
  void write(Values& values, int block, int from, int to) const {
    for (int at = 0; at < length_; ++at)
      values[stride_ * (block * length_ + at)] = value_at(from, to, at);
  }

  int stride_;
  int length_;
  Values memory_;
  Values expected_;
};

Blocks send_blocks(const Case& call, int blocks) {
  return {call.rank + call.variant, call.length, blocks};
}
Blocks receive_blocks(const Case& call, int blocks) {
  return {call.rank + call.variant + 1, call.length, blocks};
}

bool bcast(const Case& call) {
  Blocks data = send_blocks(call, 1);
  if (call.is_root()) data.fill(0, call.root(), 0);
  data.expect(0, call.root(), 0);
  MPI_Bcast(data.data(), data.count, data.type, call.root(), call.comm);
  return data.is_right();
}

bool gather(const Case& call) {
  Blocks out = send_blocks(call, 1);
  out.fill(0, call.rank, 0);
  if (!call.is_root()) {
    MPI_Gather(out.data(), out.count, out.type, nullptr, call.ignored_count(), kUnsetType,
               call.root(), call.comm);
    return true;
  }
  Blocks in = receive_blocks(call, call.ranks);
  for (int from = 0; from < call.ranks; ++from) in.expect(from, from, 0);
  if (call.in_place) in.fill(call.rank, call.rank, 0);
  MPI_Gather(call.in_place ? MPI_IN_PLACE : out.data(), call.in_place ? 0 : out.count,
             call.in_place ? kUnsetType : out.type, in.data(), in.count, in.type, call.root(),
             call.comm);
  return in.is_right();
}

bool scatter(const Case& call) {
  Blocks out = send_blocks(call, call.ranks);
  Blocks in = receive_blocks(call, 1);
  for (int to = 0; to < call.ranks; ++to) out.fill(to, call.root(), to);
  const bool stays = call.in_place && call.is_root();
  if (!stays) in.expect(0, call.root(), call.rank);
  MPI_Scatter(out.data(), call.is_root() ? out.count : call.ignored_count(),
              call.is_root() ? out.type : kUnsetType, stays ? MPI_IN_PLACE : in.data(), in.count,
              in.type, call.root(), call.comm);
  return in.is_right();
}

template <bool kHasCounts>
bool allgather(const Case& call) {
  // The libraries' own choices for Allgatherv have faults that no file causes: MPICH's above 80 KiB
  // cuts by count, and Open MPI's multiplies the send type's size by the receive counts.
  if (kHasCounts && call.length * call.ranks > 20'000) return true;
  Blocks out = kHasCounts ? receive_blocks(call, 1) : send_blocks(call, 1);
  Blocks in = receive_blocks(call, call.ranks);
  out.fill(0, call.rank, 0);
  for (int from = 0; from < call.ranks; ++from) in.expect(from, from, 0);
  if (call.in_place) in.fill(call.rank, call.rank, 0);
  const void* send = call.in_place ? MPI_IN_PLACE : out.data();
  const int count = call.in_place ? call.ignored_count() : out.count;
  MPI_Datatype type = call.in_place ? kUnsetType : out.type;
  if (kHasCounts) {
    MPI_Allgatherv(send, count, type, in.data(), in.counts.data(), in.offsets.data(), in.type,
                   call.comm);
  } else {
    MPI_Allgather(send, count, type, in.data(), in.count, in.type, call.comm);
  }
  return in.is_right();
}

template <bool kHasCounts>
bool alltoall(const Case& call) {
  Blocks out = send_blocks(call, call.ranks);
  Blocks in = receive_blocks(call, call.ranks);
  for (int peer = 0; peer < call.ranks; ++peer) {
    (call.in_place ? in : out).fill(peer, call.rank, peer);
    in.expect(peer, peer, call.rank);
  }
  const void* send = call.in_place ? MPI_IN_PLACE : out.data();
  MPI_Datatype type = call.in_place ? kUnsetType : out.type;
  if (kHasCounts) {
    MPI_Alltoallv(send, out.counts.data(), out.offsets.data(), type, in.data(), in.counts.data(),
                  in.offsets.data(), in.type, call.comm);
  } else {
    MPI_Alltoall(send, call.in_place ? call.ignored_count() : out.count, type, in.data(), in.count,
                 in.type, call.comm);
  }
  return in.is_right();
}

/// The function x -> factor * x + term. Composing two is associative, and does not commute.
struct Affine {
  unsigned gap;  ///< which a datatype may skip
  unsigned factor;
  unsigned term;
};

Affine composed(const Affine& left, const Affine& right) {
  return {right.gap, left.factor * right.factor, left.factor * right.term + left.term};
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
void compose(void* left, void* right, int* count, MPI_Datatype* /*type*/) {
  for (int at = 0; at < *count; ++at) {
    const Affine& first = static_cast<Affine*>(left)[at];
    Affine& second = static_cast<Affine*>(right)[at];
    // A library's temporary buffer may lack the first gap, so only these members are touched.
    second.term = first.factor * second.term + first.term;
    second.factor *= first.factor;
  }
}

/// Variant 0 adds plain numbers, and 1 composes functions. Variant 2 composes functions that
/// commute, in a type that starts with a gap.
class Reduction {
 public:
  Reduction(const Case& call, int length) : call_(call), words_(call.variant == 0 ? 1 : 3) {
    for (int at = 0; at < length; ++at) append(input_, element(call.rank, at));
    output_ = call.in_place ? input_ : Values(input_.size(), kGap);
    if (call.variant == 0) return;
    const int first = call.variant - 1;
    MPI_Datatype pair = MPI_DATATYPE_NULL;
    MPI_Type_create_indexed_block(1, 3 - first, &first, MPI_UNSIGNED, &pair);
    MPI_Type_create_resized(pair, 0, sizeof(Affine), &type);
    MPI_Type_free(&pair);
    MPI_Type_commit(&type);
    MPI_Op_create(compose, call.variant == 2 ? 1 : 0, &op);
  }
  ~Reduction() {
    if (call_.variant == 0) return;
    MPI_Type_free(&type);
    MPI_Op_free(&op);
  }
  Reduction(const Reduction&) = delete;
  Reduction& operator=(const Reduction&) = delete;

  const void* send(bool receives = true) {
    return call_.in_place && receives ? MPI_IN_PLACE : input_.data();
  }
  void* receive() { return output_.data(); }

  /// Whether the output begins with that part of the result.
  [[nodiscard]] bool holds(int first, int length) const {
    Values expected;
    for (int at = first; at < first + length; ++at) {
      Affine result = element(0, at);
      for (int rank = 1; rank < call_.ranks; ++rank) result = composed(result, element(rank, at));
      append(expected, result);
    }
    return std::equal(expected.begin(), expected.end(), output_.begin());
  }

  MPI_Datatype type = MPI_UNSIGNED;
  MPI_Op op = MPI_SUM;

 private:
  [[nodiscard]] Affine element(int rank, int at) const {
    return {kGap, call_.variant == 1 ? 2 * value_at(rank, 1, at) + 1 : 1,
            value_at(rank * rank, 0, at)};
  }
  void append(Values& values, const Affine& one) const {
    if (words_ == 3) values.insert(values.end(), {one.gap, one.factor});
    values.push_back(one.term);
  }

  const Case& call_;
  int words_;
  Values input_;
  Values output_;
};

bool allreduce(const Case& call) {
  Reduction data(call, call.length);
  MPI_Allreduce(data.send(), data.receive(), call.length, data.type, data.op, call.comm);
  return data.holds(0, call.length);
}

bool reduce(const Case& call) {
  Reduction data(call, call.length);
  MPI_Reduce(data.send(call.is_root()), call.is_root() ? data.receive() : nullptr, call.length,
             data.type, data.op, call.root(), call.comm);
  return !call.is_root() || data.holds(0, call.length);
}

bool reduce_scatter(const Case& call) {
  std::vector<int> counts(call.ranks, call.length);
  for (int rank = 0; call.variant != 1 && rank < call.ranks; ++rank) counts[rank] *= (rank + 2) % 3;
  Reduction data(call, std::accumulate(counts.begin(), counts.end(), 0));
  MPI_Reduce_scatter(data.send(), data.receive(), counts.data(), data.type, data.op, call.comm);
  return data.holds(std::accumulate(counts.begin(), counts.begin() + call.rank, 0),
                    counts[call.rank]);
}

bool reduce_scatter_block(const Case& call) {
  Reduction data(call, call.ranks * call.length);
  MPI_Reduce_scatter_block(data.send(), data.receive(), call.length, data.type, data.op, call.comm);
  return data.holds(call.rank * call.length, call.length);
}

bool barrier(const Case& call) { return MPI_Barrier(call.comm) == MPI_SUCCESS; }

struct Operation {
  std::string_view name;
  bool (*is_right)(const Case&);
};

// clang-format off
constexpr auto kOperations = std::to_array<Operation>({
    {"allgather", allgather<false>}, {"allgatherv", allgather<true>}, {"allreduce", allreduce},
    {"alltoall", alltoall<false>}, {"alltoallv", alltoall<true>}, {"barrier", barrier},
    {"bcast", bcast}, {"gather", gather}, {"reduce", reduce}, {"reduce_scatter", reduce_scatter},
    {"reduce_scatter_block", reduce_scatter_block}, {"scatter", scatter}});
// clang-format on

int count_wrong(const Operation& operation, MPI_Comm comm, int rank, int ranks) {
  int wrong = 0;
  for (const int length : {1, 1024, 9001}) {
    for (int variant = 0; variant < 6; ++variant) {
      if (operation.is_right({comm, rank, ranks, length, variant / 2, variant % 2 == 1})) continue;
      std::fprintf(stderr, "%s of %d elements is wrong at rank %d of %d, in variant %d\n",
                   std::string(operation.name).c_str(), length, rank, ranks, variant);
      ++wrong;
    }
  }
  return wrong;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int launched = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &launched);
  int wrong = 0;
  for (int ranks = launched; ranks >= 2; --ranks) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < ranks ? 0 : MPI_UNDEFINED, rank, &comm);
    if (comm == MPI_COMM_NULL) continue;
    for (const Operation& operation : kOperations) {
      if (argc == 1 || std::count(argv + 1, argv + argc, operation.name) > 0)
        wrong += count_wrong(operation, comm, rank, ranks);
    }
    MPI_Comm_free(&comm);
  }
  MPI_Finalize();
  return wrong > 0 ? 1 : 0;
}
