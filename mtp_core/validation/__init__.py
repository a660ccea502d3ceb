"""Checks a JSON document: parse, then the schema, then the rules that a schema cannot state."""
