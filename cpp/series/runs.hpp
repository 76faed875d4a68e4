// Copies stretches of an array end to end.
#pragma once

#include <algorithm>

#include "runtime/threads.hpp"

namespace greyfast {

// Row i of `out` gets the 8-byte values from starts[i] on.
inline void copy_runs(Task& task, Span<const Index> values, Span<const Index> starts,
                      Panel<Index> out) {
  for (Index i = task.begin; i < task.end; ++i) {
    std::copy_n(values.data + starts[i], out.length(i), out[i]);
  }
}

}  // namespace greyfast
