"""Results and history become a report, trends and what to announce. Pure functions: no clock, no storage."""
