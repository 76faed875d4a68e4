// From the caller's series to regular ones with nothing missing, which is all that a model sees,
// and from the model's values back to screened forecasts.
#pragma once

#include "capi/launch.hpp"
#include "greyfast.h"
#include "series/resample.hpp"

namespace greyfast::capi {

// The checked arguments that every forecasting function has.
struct Batch {
  Panel<const double> series;
  const double* times;
  Matrix<double> forecast;
  Span<std::uint8_t> status;

  Batch(const greyfast_series* given, Index h, double* out_forecast, std::uint8_t* out_status,
        Index longest);

  // Sends every series along the general path.
  void mark_all() const;
};

// Rows of any lengths that own their numbers.
struct Ragged {
  std::vector<double> values;
  std::vector<Index> offsets{0};

  void end_row() { offsets.push_back(static_cast<Index>(values.size())); }
  void add_row(Index length) { offsets.push_back(offsets.back() + length); }

  Panel<const double> reading() const { return {values.data(), offsets.data(), 0, count()}; }
  Panel<double> writing() {
    values.resize(offsets.back());
    return {values.data(), offsets.data(), 0, count()};
  }
  Index count() const { return static_cast<Index>(offsets.size()) - 1; }
};

// Some series of a batch, each running from its first reading to its last.
class Grid {
 public:
  const std::vector<Index>& members;  // where they stand in the batch
  const Index count;
  Ragged given;   // as the caller gave them
  Ragged series;  // a series that has failed is empty
  std::vector<std::uint8_t> status;
  Table extent;
  Index steps;  // that a model must forecast: more than h where the last readings are missing

  Grid(const Batch& batch, const std::vector<Index>& chosen, Index shortest);

  // Takes each status of a model's that is the first failure of its series.
  void note(const std::vector<std::uint8_t>& codes);

  // The drivers at each point of the grid, and at the `steps` after it. Both run reading by
  // reading. A series fails if they cannot be filled in.
  std::pair<Ragged, Table> drivers(Matrix<const double> past, Matrix<const double> future);

  // The step of the grid at which each given reading stands.
  std::vector<double> steps_of_readings() const;

  // Screens the values at the `steps` after the grid, and writes the batch's results.
  void deliver(const Table& ahead, Status breakdown);

 private:
  void read_times();
  Clock clock(const Ragged& positions) const;

  const Batch& batch_;
  Ragged positions_;
  std::vector<Index> own_schedule_, tail_;
  std::vector<std::uint8_t> spacing_;
  Table plan_;  // each grid's origin and stride
};

// What a model needs of a grid, which bounds how many series one may hold.
struct Needs {
  Index shortest;
  Index per_step = 1;    // numbers of scratch, for each reading and each step ahead
  Index per_series = 0;  // and for each series
};

// Calls `forecast` with grids of the series that the batch marks as not finite.
void for_each_grid(const Batch& batch, Needs needs, const std::function<void(Grid&)>& forecast);

}  // namespace greyfast::capi
