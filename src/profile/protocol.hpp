#pragma once

#include <sys/socket.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What the library in each rank and that rank's nbodymark-profile tell each other over a socket.
//
// 1. After MPI_Init, the library sends an empty message.
// 2. In MPI_Finalize, it sends RankTimes and its CallCounts, and gets back a report that also
//    describes the host.
// 3. Rank 0's library collects the reports over MPI and passes each on. The run's id comes back
// once
//    the profile is written.
// 4. The other ranks' libraries pass that id on, so that a rank that fails later can mark the run.
namespace nbodymark {

/// It holds the socket's descriptor and nbodymark-profile's process id, as in "5 4711".
inline constexpr const char* kSocketVariable = "NBODYMARK_PROFILE_SOCKET";

struct RankTimes {
  int rank;
  int ranks;
  double runtime;
  double mpi_seconds;
  std::array<char, 256> mpi_version;
};

struct CallTotals {
  void operator+=(const CallTotals& more) {
    calls += more.calls;
    remote_calls += more.remote_calls;
    bytes += more.bytes;
    time += more.time;
    overlap += more.overlap;
  }

  std::uint64_t calls = 0;
  std::uint64_t remote_calls = 0;  ///< those that send to another rank
  std::uint64_t bytes = 0;
  double time = 0;     ///< in seconds, but in clock ticks while the library counts
  double overlap = 0;  ///< outside MPI, between these non-blocking calls and the next wait
};

struct CallCount {
  std::array<char, 40> function;
  int ranks;
  CallTotals totals;
};

/// The totals for `key` in a map. Sizes are exact at first. In a large map, a new size shares one
/// of four entries for each doubling, which bounds the memory.
template <class Map>
CallTotals& totals_for(Map& map, typename Map::key_type key) {
  constexpr std::size_t kMostExactEntries = 1000;
  if (const auto found = map.find(key); found != map.end()) return found->second;
  if (map.size() >= kMostExactEntries && key.bytes >= 8)
    key.bytes -= key.bytes % (std::bit_floor(key.bytes) / 4);
  return map[key];
}

/// Moves all the bytes with send() or recv(). Returns false if the other end is gone.
template <class Byte, class Move>
bool move_all(int socket, Byte* data, std::size_t bytes, Move move) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t moved = move(socket, data + done, bytes - done, MSG_NOSIGNAL);
    if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
    if (moved > 0) done += moved;
  }
  return true;
}

inline bool send_message(int socket, std::string_view message) {
  const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{message.size()});
  return move_all(socket, length.data(), length.size(), ::send) &&
         move_all(socket, message.data(), message.size(), ::send);
}

inline std::optional<std::string> receive_message(int socket) {
  std::array<char, 8> length{};
  if (!move_all(socket, length.data(), length.size(), ::recv)) return std::nullopt;
  std::string message(std::bit_cast<std::uint64_t>(length), '\0');
  if (!move_all(socket, message.data(), message.size(), ::recv)) return std::nullopt;
  return message;
}

}  // namespace nbodymark
