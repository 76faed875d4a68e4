"""Finds the calendar that each schedule follows; cpp/calendars gives the reasons."""
