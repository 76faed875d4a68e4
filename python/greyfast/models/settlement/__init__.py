"""Curves of settlement, which tend to a final value."""
