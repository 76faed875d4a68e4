// Gregorian months and the days in them. Days and months count from January 1970.
#pragma once

#include <algorithm>
#include <array>

#include "runtime/views.hpp"

namespace greyfast::calendars {

constexpr double kMeanMonth = 146097.0 / 4800;  // days

// Which day of each month a calendar takes: 1 to 31 is that date, or a shorter month's last.
enum MonthDay : std::uint8_t { kNotMonthly = 0, kMonthEnd = 31, kFirstWeekday, kLastWeekday };

inline Index divide_down(Index a, Index b) { return a / b - (a % b < 0); }
inline Index modulo(Index a, Index b) { return a - b * divide_down(a, b); }

// The calendar repeats itself every 400 years.
constexpr Index kCycleMonths = 4800, kCycleDays = 146097;

inline const auto kFirstDays = [] {
  constexpr int kLengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  std::array<int, kCycleMonths> days{};
  for (int month = 0; month + 1 < kCycleMonths; ++month) {
    const int year = 1970 + month / 12;
    const bool leap = month % 12 == 1 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    days[month + 1] = days[month] + kLengths[month % 12] + leap;
  }
  return days;
}();

inline Index first_day(Index month) {
  const Index cycles = divide_down(month, kCycleMonths);
  return cycles * kCycleDays + kFirstDays[month - cycles * kCycleMonths];
}

inline Index month_of(Index day) {
  const Index month = divide_down((day + 15) * kCycleMonths, kCycleDays);  // this month or the next
  return month - (first_day(month) > day);
}

inline Index weekday(Index day) { return modulo(day + 3, 7); }  // Monday is 0

inline Index day_in(Index month, int month_day) {
  const Index first = first_day(month), last = first_day(month + 1) - 1;
  if (month_day == kFirstWeekday) return weekday(first) < 5 ? first : first + 7 - weekday(first);
  if (month_day == kLastWeekday) return last - std::max<Index>(weekday(last) - 4, 0);
  return std::min(first + month_day - 1, last);
}

}  // namespace greyfast::calendars
