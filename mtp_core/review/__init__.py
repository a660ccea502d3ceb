"""Drawing a random sample for a person to check, and the page on which they check it."""
