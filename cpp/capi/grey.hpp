// The grey models, as settings of the engine.
#pragma once

#include "capi/grid.hpp"

namespace greyfast::capi {

GreySpec read_grey(const greyfast_grey* model, Index drivers);

// The most readings that a series may have.
Index longest_for(const GreySpec& spec);

// A grey model fitted to each series of a grid, which is told of those that fail.
class GreyFit {
 public:
  GreyFit(const GreySpec& spec, Grid& grid, Panel<const double> drivers = {});

  Ragged fitted() const;
  Table ahead(Matrix<const double> future = {}) const;

 private:
  void path(Matrix<const double> future, bool in_sample, Panel<double> out) const;

  const GreySpec spec_;
  const Grid& grid_;
  const Panel<const double> drivers_;
  Table coefficients_;
};

}  // namespace greyfast::capi
