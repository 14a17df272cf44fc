"""Chooses a run's build findings from the stored blocks of its console output, and words them."""
