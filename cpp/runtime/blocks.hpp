// Deals series into blocks of one length, a series to a lane.
#pragma once

#include "runtime/buffer.hpp"
#include "runtime/gather.hpp"
#include "runtime/status.hpp"
#include "runtime/threads.hpp"

namespace greyfast::GREYFAST_ISA {

// A block that is not full repeats a series, so that every series meets the same instructions
// wherever it stands.
struct Block {
  Index length;
  Index first;           // if `members` is null, the block is the series from this one on
  const Index* members;  // otherwise a series for each lane

  GREYFAST_INLINE Index member(int lane) const { return members ? members[lane] : first + lane; }

  // `Rows` is a Panel or a Matrix.
  template <class Rows>
  GREYFAST_INLINE void load(const Rows& rows, Index count, Vec* out) const {
    with_rows(rows, [&](auto row) GREYFAST_INLINE_LAMBDA { gather(row, count, out); });
  }

  template <class Rows>
  GREYFAST_INLINE void store(const Vec* in, Index count, const Rows& rows) const {
    with_rows(rows, [&](auto row) GREYFAST_INLINE_LAMBDA { scatter(in, count, row); });
  }

  GREYFAST_INLINE void store(const Vec& codes, Span<std::uint8_t> status) const {
    if (!members && !any(codes > 0)) {
      std::memset(&status[first], kOk, Vec::size);
      return;
    }
    for (int lane = 0; lane < Vec::size; ++lane) {
      status[member(lane)] = static_cast<std::uint8_t>(codes.get(lane));
    }
  }

  // One number for each series.
  GREYFAST_INLINE void store(const Vec& in, double* column) const {
    if (!members) return in.store(column + first);
    for (int lane = 0; lane < Vec::size; ++lane) column[members[lane]] = in.get(lane);
  }

 private:
  template <class Rows, class Move>
  GREYFAST_INLINE void with_rows(const Rows& rows, Move move) const {
    if (members) return move([&](int lane) GREYFAST_INLINE_LAMBDA { return rows[members[lane]]; });
    const auto start = rows[first];
    const Index stride = rows[first + 1] - start;
    move([=](int lane) GREYFAST_INLINE_LAMBDA { return start + lane * stride; });
  }
};

// A status in every lane.
GREYFAST_INLINE Vec code(Status status) { return static_cast<int>(status); }

template <class Work>
void for_each_block(const Task& task, Index length, Work&& work) {
  Index first = task.begin, members[Vec::size];
  for (const Index end = task.end; first + Vec::size <= end; first += Vec::size) {
    work(Block{length, first, nullptr});
  }
  if (first == task.end) return;
  for (int lane = 0; lane < Vec::size; ++lane) members[lane] = lesser(first + lane, task.end - 1);
  work(Block{length, first, members});
}

// Ragged series wait in a bin for their length until it is full. That needs no sort, and reads
// memory nearly in order.
template <class T, class Work>
void for_each_block(const Task& task, const Panel<T>& series, Work&& work) {
  if (!series.offsets) return for_each_block(task, series.width, work);

  constexpr Index kBins = 1024;
  struct Bin {
    Index length, members[Vec::size];
  };
  Buffer<Bin> bins(kBins);
  std::uint8_t waiting[kBins] = {};
  const auto flush = [&](Index bin) {
    Index* const members = bins[bin].members;
    for (int lane = waiting[bin]; lane < Vec::size; ++lane) members[lane] = members[0];
    work(Block{bins[bin].length, members[0], members});
    waiting[bin] = 0;
  };
  for (Index i = task.begin; i < task.end; ++i) {
    const Index length = series.length(i), bin = length % kBins;
    if (waiting[bin] && bins[bin].length != length) flush(bin);
    bins[bin].length = length;
    bins[bin].members[waiting[bin]++] = i;
    if (waiting[bin] == Vec::size) flush(bin);
  }
  for (Index bin = 0; bin < kBins; ++bin) {
    if (waiting[bin]) flush(bin);
  }
}

}  // namespace greyfast::GREYFAST_ISA
