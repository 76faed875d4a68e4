"""What every model shares: the base class, the fit, the run, intervals and diagnostics."""
