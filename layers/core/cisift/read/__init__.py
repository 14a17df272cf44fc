"""An upload's bytes become clean, numbered lines, and the facts that its uploader stated."""
