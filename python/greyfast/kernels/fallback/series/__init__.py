"""Twins of cpp/series, a module for each of its files."""
