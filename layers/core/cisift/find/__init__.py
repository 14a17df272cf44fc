"""Lines become a result: the CI system's steps, test results, build output and services' records."""
