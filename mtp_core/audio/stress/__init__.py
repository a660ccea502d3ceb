"""`mtp stress`: recordings under noise, rooms, codecs and other conditions. `conditions.py` has the table."""
