// Preloaded by tests. STALL names a call that never returns, and FAIL one that finds the quota
// full; with STALL_RANK, only on that rank.

#include <dlfcn.h>
#include <mpi.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void stall_in(std::string_view call) {
  const std::string_view rank = variable("STALL_RANK");
  if (!rank.empty() && rank != variable("OMPI_COMM_WORLD_RANK") && rank != variable("PMI_RANK"))
    return;
  if (variable("STALL").find(call) == std::string_view::npos) return;
  while (true) pause();
}

bool has_extension(int descriptor, std::string_view extension) {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored)
             .extension() == extension;
}

bool is_csv(int descriptor) { return has_extension(descriptor, ".csv"); }

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  stall_in("MPI_Init");
  if (variable("FAIL") == "unless-funneled" && required != MPI_THREAD_FUNNELED) _exit(9);
  return PMPI_Init_thread(argc, argv, required, provided);
}

int MPI_Finalize() {
  stall_in("MPI_Finalize");
  return PMPI_Finalize();
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  if (variable("STALL") == "stop") std::raise(SIGSTOP);
  stall_in("MPI_Bcast");
  return PMPI_Bcast(data, count, type, root, comm);
}

int mkdir(const char* path, mode_t mode) {
  if (std::string_view(path).find(".nbodymark-") != std::string_view::npos) stall_in("mkdir");
  return real<decltype(mkdir)>("mkdir")(path, mode);
}

ssize_t write(int descriptor, const void* data, size_t bytes) {
  if (variable("STALL") == "write" && is_csv(descriptor)) stall_in("write");
  return real<decltype(write)>("write")(descriptor, data, bytes);
}

int fsync(int descriptor) {
  const bool fails = (variable("FAIL") == "fsync" && is_csv(descriptor)) ||
                     (variable("FAIL") == "draft" && has_extension(descriptor, ".part"));
  if (!fails) return real<decltype(fsync)>("fsync")(descriptor);
  errno = EDQUOT;
  return -1;
}

int fclose(FILE* file) {
  const bool fails = variable("FAIL") == "close" && is_csv(fileno(file));
  const int code = real<int(FILE*)>("fclose")(file);
  if (fails) errno = EDQUOT;
  return fails ? EOF : code;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
