#pragma once

#include <nccl.h>

#include <string>

// clang-format off
#define NBODYMARK_NCCL_FUNCTIONS(FUNCTION)                                                      \
  FUNCTION(ncclGetVersion) FUNCTION(ncclGetErrorString) FUNCTION(ncclGetLastError)              \
  FUNCTION(ncclGetUniqueId) FUNCTION(ncclCommInitRank) FUNCTION(ncclCommDestroy)                \
  FUNCTION(ncclCommAbort) FUNCTION(ncclCommGetAsyncError) FUNCTION(ncclGroupStart)              \
  FUNCTION(ncclGroupEnd) FUNCTION(ncclRedOpCreatePreMulSum) FUNCTION(ncclRedOpDestroy)          \
  FUNCTION(ncclSend) FUNCTION(ncclRecv) FUNCTION(ncclAllReduce) FUNCTION(ncclReduce)            \
  FUNCTION(ncclReduceScatter) FUNCTION(ncclBroadcast) FUNCTION(ncclAllGather)
// clang-format on

namespace nbodymark {

/// libnccl.so.2. It is loaded on first use, so that the programs start on hosts that lack it.
struct NcclLibrary {
  std::string skip_reason;  ///< why it cannot be used; nothing else is set then
  int version = 0;          ///< as NCCL_VERSION makes it

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member
#define NBODYMARK_MEMBER(name) decltype(&::name) name = nullptr;
  NBODYMARK_NCCL_FUNCTIONS(NBODYMARK_MEMBER)
#undef NBODYMARK_MEMBER

  // These are null before the version that has them, whose header also lacks their declarations.
  using Rooted = ncclResult_t (*)(const void*, void*, size_t, ncclDataType_t, int, ncclComm_t,
                                  cudaStream_t);
  ncclResult_t (*ncclMemAlloc)(void**, size_t) = nullptr;
  ncclResult_t (*ncclMemFree)(void*) = nullptr;
  ncclResult_t (*ncclCommInitRankConfig)(ncclComm_t*, int, ncclUniqueId, int, void*) = nullptr;
  ncclResult_t (*ncclCommRegister)(ncclComm_t, void*, size_t, void**) = nullptr;
  ncclResult_t (*ncclCommDeregister)(ncclComm_t, void*) = nullptr;
  ncclResult_t (*ncclCommWindowRegister)(ncclComm_t, void*, size_t, void**, int) = nullptr;
  ncclResult_t (*ncclCommWindowDeregister)(ncclComm_t, void*) = nullptr;
  decltype(ncclAllGather) ncclAlltoAll = nullptr;
  Rooted ncclGather = nullptr;
  Rooted ncclScatter = nullptr;
};

const NcclLibrary& nccl();

}  // namespace nbodymark
