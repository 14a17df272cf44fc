"""One module for each test runner's console output. Each has a `Reader`, which `console` loads by its marker."""
