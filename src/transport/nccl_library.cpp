// Which NCCL there is, and what that version cannot do.

#include "src/transport/nccl_library.hpp"

#include <dlfcn.h>

#include "nbodymark/comm/affinity.hpp"
#include "nbodymark/core/names.hpp"
#include "nbodymark/transport/nccl_transport.hpp"

namespace nbodymark {
namespace {

static_assert(NCCL_VERSION_CODE >= NCCL_VERSION(2, 13, 0), "ncclGetLastError came in NCCL 2.13");

NcclLibrary load() {
  // It stays loaded, since its threads may outlive a communicator.
  void* const handle = dlopen("libnccl.so.2", RTLD_NOW);
  if (handle == nullptr)
    return {fmt::format("{}; put NCCL's folder on LD_LIBRARY_PATH", dlerror())};
  NcclLibrary library;
#define NBODYMARK_LOAD(name)                                                     \
  library.name = reinterpret_cast<decltype(library.name)>(dlsym(handle, #name)); \
  if (library.name == nullptr) return {"libnccl.so.2 lacks " #name "; use NCCL 2.13 or later"};
  NBODYMARK_NCCL_FUNCTIONS(NBODYMARK_LOAD)
#undef NBODYMARK_LOAD
  library.ncclGetVersion(&library.version);
  if (library.version < NCCL_VERSION(2, 13, 0))
    return {"libnccl.so.2 is too old; use NCCL 2.13 or later"};
  const auto load_from = [&]<class Function>(int version, const char* name, Function& function) {
    if (library.version >= version) function = reinterpret_cast<Function>(dlsym(handle, name));
  };
  load_from(NCCL_VERSION(2, 14, 0), "ncclCommInitRankConfig", library.ncclCommInitRankConfig);
  load_from(NCCL_VERSION(2, 19, 0), "ncclMemAlloc", library.ncclMemAlloc);
  load_from(NCCL_VERSION(2, 19, 0), "ncclMemFree", library.ncclMemFree);
  load_from(NCCL_VERSION(2, 19, 0), "ncclCommRegister", library.ncclCommRegister);
  load_from(NCCL_VERSION(2, 19, 0), "ncclCommDeregister", library.ncclCommDeregister);
  load_from(NCCL_VERSION(2, 27, 0), "ncclCommWindowRegister", library.ncclCommWindowRegister);
  load_from(NCCL_VERSION(2, 27, 0), "ncclCommWindowDeregister", library.ncclCommWindowDeregister);
  load_from(NCCL_VERSION(2, 28, 0), "ncclAlltoAll", library.ncclAlltoAll);
  load_from(NCCL_VERSION(2, 28, 0), "ncclGather", library.ncclGather);
  load_from(NCCL_VERSION(2, 28, 0), "ncclScatter", library.ncclScatter);
  return library;
}

std::string version_text() {
  const int code = nccl().version;
  return fmt::format("{}.{}.{}", code / 10000, code / 100 % 100, code % 100);
}

/// NCCL then runs a kernel of its own (onerank.cu), where it otherwise only copies.
bool premultiplies_alone(const Call& call, int ranks) {
  return ranks == 1 && (call.reduction == Reduction::mulsum ||
                        (call.reduction == Reduction::avg && call.type.exponent_bits > 0));
}

}  // namespace

const NcclLibrary& nccl() {
  static const NcclLibrary library = load();
  return library;
}

std::string nccl_skip_reason() { return nccl().skip_reason; }

void describe_nccl(const Job& job, RunRecord& record) {
  if (nccl_skip_reason().empty()) record.nccl_version = version_text();
  warn_once(job, job.world.size() > 1 && thread_cpus().size() == 1
                     ? "a rank has one CPU, which it shares with NCCL's proxy thread, so transfers "
                       "between hosts may be slow; give each rank two or more"
                     : "");
}

std::string nccl_lacks(const Operation& operation, const Call& call, int ranks,
                       int gpu_major_version) {
  if (operation.nccl_name.empty()) return std::string(operation.imb_name);
  const DataType& type = call.type;
  if (type.bytes == 1 && type.exponent_bits > 0) {
    if (nccl().version < NCCL_VERSION(2, 24, 0))
      return fmt::format("the type {} before NCCL 2.24", type.name);
    if (gpu_major_version < 9) return fmt::format("the type {} on GPUs before sm_90", type.name);
    if (premultiplies_alone(call, ranks)) {
      return fmt::format("the {} of {} on one rank", row_of(kReductions, call.reduction).name,
                         type.name);
    }
  }
  // NCCL multiplies by 1/ranks in the type itself.
  if (call.reduction == Reduction::avg && type.exponent_bits > 0 && type.exponent_bits < 8 &&
      ranks > 1 << ((1 << (type.exponent_bits - 1)) - 2)) {
    return fmt::format("an exact avg of {} on {} ranks", type.name, ranks);
  }
  return "";
}

Registration best_nccl_registration() {
  if (nccl().ncclCommWindowRegister != nullptr) return Registration::symmetric;
  return nccl().ncclCommRegister != nullptr ? Registration::local : Registration::none;
}

std::string nccl_known_fault(const Call& call, int ranks) {
  if (!premultiplies_alone(call, ranks) || nccl().version < NCCL_VERSION(2, 19, 0) ||
      nccl().version >= NCCL_VERSION(2, 29, 7))
    return "";
  return fmt::format(
      "on one rank, NCCL {} leaves the end of some sizes unwritten in {}; that is NCCL's issue "
      "1950, which is fixed in 2.29.7",
      version_text(), row_of(kReductions, call.reduction).name);
}

}  // namespace nbodymark
