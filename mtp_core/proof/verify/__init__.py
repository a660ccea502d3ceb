"""Checking a saved report or result again, from its files."""
