"""What a system gets wrong: keywords, classes of words, invented and dropped speech, and what a change fixed."""
