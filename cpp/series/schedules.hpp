// A schedule is a row of reading times. Most panels have few distinct ones, so the work on times
// is done once for each.
#pragma once

#include "runtime/threads.hpp"

namespace greyfast {

enum Spacing : std::uint8_t { kEven, kGappy, kUneven, kStrays };

// Gives each row the index of an earlier row that equals it, or its own if the task has none.
void match_rows(Task& task, Panel<const Index> rows, Span<Index> original);

}  // namespace greyfast
