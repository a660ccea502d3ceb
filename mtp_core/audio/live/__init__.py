"""Playing audio to a product at the pace of a microphone, and logging what it says and when."""
