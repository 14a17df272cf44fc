"""Test results: how many passed, and why each of the others did not.

Each member is read by itself, as a report file (`reports`) or as console output (`console`, `runners`).
`settle_tests` joins what all the members of a run said.
"""
