"""Judges forecasters on readings that they have not seen."""
