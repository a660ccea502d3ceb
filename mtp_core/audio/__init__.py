"""Sound: reading and writing it, test suites made from it, and running systems on those suites."""
