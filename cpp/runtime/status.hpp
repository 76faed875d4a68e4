// What became of a series. python/greyfast/status.py lists the same codes with their meanings.
#pragma once

#include <cstdint>

namespace greyfast {

enum Status : std::uint8_t {
  kOk,
  kSuspect,
  kTooShort,
  kInfinite,
  kNotFinite,
  kSingular,
  kUnstable,
  kOverflow,
  kPole,
  kOutOfDomain,
  kCollinear,
  kDoubtful = 21,  // no failure
};

}  // namespace greyfast
