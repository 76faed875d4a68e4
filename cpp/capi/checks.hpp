// How the C interface refuses arguments. The limits are those of python/greyfast/limits.py.
#pragma once

#include <limits>
#include <stdexcept>
#include <string>

#include "runtime/views.hpp"

namespace greyfast::capi {

constexpr Index kMostSteps = 10'000;
constexpr Index kMostReadings = 10'000'000;
constexpr Index kMostEpochs = 100'000'000;
constexpr Index kMostCells = Index{1} << 31;
constexpr double kLargest = std::numeric_limits<double>::max();

// Keeps the message of the exception in flight for greyfast_last_error, and returns -1.
int note_error() noexcept;

// The body of every function that can fail, so that no exception reaches the caller.
template <class Work>
int guarded(Work work) noexcept try {
  work();
  return 0;
} catch (...) {
  return note_error();
}

inline void require(bool holds, const char* message) {
  if (!holds) throw std::invalid_argument(message);
}

void check_integer(const char* name, Index value, Index low, Index high);
void check_number(const char* name, double value, double low, double high);

// A pointer to `size` items, which may be null if there are none.
template <class T>
T* checked(const char* name, T* pointer, Index size = 1) {
  if (!pointer && size > 0) throw std::invalid_argument(std::string(name) + " is NULL");
  return pointer;
}

// The runs that `offsets` cut or, without them, `count` runs of `length`. It has no values yet.
Panel<const double> read_layout(const char* length_name, Index count, Index length,
                                const Index* offsets, Index longest);

}  // namespace greyfast::capi
