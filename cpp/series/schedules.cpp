#include "series/schedules.hpp"

#include <algorithm>
#include <vector>

namespace greyfast {

namespace {

bool same(const Panel<const Index>& rows, Index a, Index b) {
  return std::equal(rows[a], rows[a + 1], rows[b], rows[b + 1]);
}

}  // namespace

void match_rows(Task& task, Panel<const Index> rows, Span<Index> original) {
  // A cache that forgets on collision: a missed match costs time later, never correctness.
  constexpr int kSlotBits = 12;
  struct Seen {
    Index row = -1;
    std::uint64_t hash = 0;
  };
  std::vector<Seen> seen(1 << kSlotBits);
  for (Index i = task.begin; i < task.end; ++i) {
    const bool ends_alike = i > task.begin && rows.length(i) > 0 && rows.length(i - 1) > 0 &&
                            rows[i][-1] == rows[i + 1][-1];
    if (ends_alike && same(rows, i, i - 1)) {
      original[i] = original[i - 1];
      continue;
    }
    std::uint64_t hash = 0;
    for (const Index* time = rows[i]; time < rows[i + 1]; ++time) {
      hash = (hash << 7 | hash >> 57) + static_cast<std::uint64_t>(*time);
    }
    Seen& slot = seen[(hash ^ hash >> 32) * 0x9E3779B97F4A7C15 >> (64 - kSlotBits)];
    if (slot.hash != hash || slot.row < 0 || !same(rows, i, slot.row)) slot = {i, hash};
    original[i] = slot.row;
  }
}

}  // namespace greyfast
