"""Models that are built on other models."""
