// Runs kernels with the calling thread's choice of instruction set and threads.
#pragma once

#include <vector>

#include "lane_kernels.hpp"

namespace greyfast::capi {

const LaneKernels& lanes();

// `cost` is the rough nanoseconds of the whole job, as in python/greyfast/kernels. A task holds
// whole blocks of items, as long as every thread still gets one.
Plan plan_for(Index items, double cost, Index block = 1);

template <class Kernel, class... Arguments>
void launch(Kernel kernel, Index items, double cost, const Arguments&... arguments) {
  const auto work = [&](Task& task) { kernel(task, arguments...); };
  if (items > 0) run(plan_for(items, cost), items, std::ref(work));
}

// For a kernel that gives each series a lane, and would waste those that a task leaves empty.
template <class Kernel, class... Arguments>
void launch_by_lane(Kernel kernel, Index items, double cost, const Arguments&... arguments) {
  constexpr Index kMostLanes = 16;
  const auto work = [&](Task& task) { kernel(task, arguments...); };
  if (items > 0) run(plan_for(items, cost, kMostLanes), items, std::ref(work));
}

inline Index size_of(const Panel<const double>& series) {
  return series.start(series.count) - series.start(0);
}

// Lends a vector or a view to a kernel that only reads it, or a vector to one that writes it.
template <class T>
Span<const T> reading(const std::vector<T>& items) {
  return {items.data(), static_cast<Index>(items.size())};
}

template <class T>
Span<T> writing(std::vector<T>& items) {
  return {items.data(), static_cast<Index>(items.size())};
}

inline Matrix<const double> reading(Matrix<double> m) { return {m.data, m.rows, m.columns}; }

// A matrix that owns its numbers.
class Table : public Matrix<double> {
 public:
  Table(Index row_count, Index column_count)
      : Matrix{nullptr, row_count, column_count}, numbers_(row_count * column_count) {
    data = numbers_.data();
  }
  Table(Table&&) = default;

 private:
  std::vector<double> numbers_;
};

}  // namespace greyfast::capi
