"""Running systems on a suite, and scoring what they give."""
