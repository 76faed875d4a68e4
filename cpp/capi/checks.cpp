#include "capi/checks.hpp"

#include <cstdio>
#include <new>

#include "greyfast.h"

namespace greyfast::capi {

namespace {

// Of a fixed size, because reporting a lack of memory must not need any.
thread_local char last_error[256] = "";

}  // namespace

int note_error() noexcept {
  const auto keep = [](const char* message) {
    std::snprintf(last_error, sizeof last_error, "%s", message);
  };
  try {
    throw;
  } catch (const std::bad_alloc&) {
    keep("out of memory");
  } catch (const std::exception& error) {
    keep(error.what());
  } catch (...) {
    keep("unknown error");
  }
  return -1;
}

void check_integer(const char* name, Index value, Index low, Index high) {
  if (value >= low && value <= high) return;
  throw std::invalid_argument(std::string(name) + " must be from " + std::to_string(low) + " to " +
                              std::to_string(high) + ", not " + std::to_string(value));
}

void check_number(const char* name, double value, double low, double high) {
  if (value >= low && value <= high) return;
  char message[sizeof last_error];
  std::snprintf(message, sizeof message, "%s must be from %g to %g, not %g", name, low, high,
                value);
  throw std::invalid_argument(message);
}

Panel<const double> read_layout(const char* length_name, Index count, Index length,
                                const Index* offsets, Index longest) {
  check_integer("count", count, 0, kMostCells);
  if (!offsets) check_integer(length_name, length, 0, longest);
  require(!offsets || offsets[0] >= 0, "offsets must not be negative");
  for (Index i = 0; offsets && i < count; ++i) {
    require(offsets[i] <= offsets[i + 1], "offsets must not fall");
    check_integer(length_name, offsets[i + 1] - offsets[i], 0, longest);
  }
  const Panel<const double> layout{nullptr, offsets, offsets ? 0 : length, count};
  // More than any memory holds, and little enough that no index made from it overflows.
  check_integer("the number of readings or rows", layout.start(count), 0, Index{1} << 40);
  return layout;
}

}  // namespace greyfast::capi

const char* greyfast_last_error(void) { return greyfast::capi::last_error; }
