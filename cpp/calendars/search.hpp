// Finds the calendar that each schedule of times follows, though its clock is not exact.
#pragma once

#include "series/schedules.hpp"

namespace greyfast {

// What the times are, and what the caller knows of them.
struct Search {
  Index day = 0;         // ticks in a day; 0 for plain numbers
  bool dates = false;    // as against durations or numbers
  bool floats = false;   // whether the ticks are the bits of doubles
  bool keep_all = true;  // or else dates far from the rest are marked
  bool sparse = false;   // whether most slots may have no time
  int month_day = 0;     // the MonthDay to prefer; any but kNotMonthly makes `step` count months
  double step = 0;       // of sparse times, if it is known
};

// An entry for each schedule.
struct Calendars {
  Span<std::uint8_t> spacing;
  Span<std::uint8_t> month_day;  // a MonthDay
  Span<std::uint8_t> eve;        // whether each slot comes on the evening before that day
  Span<double> step;             // in months, or else ticks; for uneven times, their mean interval
  Span<double> late;             // the ticks by which the last time comes after its slot
  Span<double> misfit;           // the greatest distance of a time from its slot, in steps
};

// Writes rising `ticks` to `positions` as steps since the first. A schedule with dates far from
// the rest is only marked: it is kStrays, and their positions are NaN.
void find_calendars(Task& task, Panel<const Index> ticks, Search search, Span<double> positions,
                    Calendars found);

}  // namespace greyfast
