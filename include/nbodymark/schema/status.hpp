#pragma once

#include <array>
#include <cstdint>

#include "nbodymark/core/names.hpp"

namespace nbodymark {

/// How a row's measurement ended. `missing` is the status of a host that fell silent, and
/// `failed` that of a profiled application whose exit code was not 0.
enum class Status : std::uint8_t {
  unchecked,
  ok,
  wrong,
  timeout,
  out_of_memory,
  skipped,
  missing,
  failed
};

inline constexpr auto kStatuses =
    std::to_array<Named<Status>>({{Status::ok, "ok"},
                                  {Status::unchecked, "unchecked"},
                                  {Status::wrong, "wrong"},
                                  {Status::timeout, "timeout"},
                                  {Status::out_of_memory, "out-of-memory"},
                                  {Status::skipped, "skipped"},
                                  {Status::missing, "missing"},
                                  {Status::failed, "failed"}});

constexpr Status ok_if(bool is_right) { return is_right ? Status::ok : Status::wrong; }
/// Whether the row's values may enter a statistic.
constexpr bool is_usable(Status status) { return status <= Status::ok; }
/// Whether the measurement gave no result at all.
constexpr bool has_failed(Status status) { return status > Status::wrong; }

}  // namespace nbodymark
