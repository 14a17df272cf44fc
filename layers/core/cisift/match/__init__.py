"""Patterns over text: rules, the masks behind fingerprints, and the masking of secrets."""
