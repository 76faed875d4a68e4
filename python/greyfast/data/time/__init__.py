"""The types of times, and the calendars and frequencies that they follow."""
