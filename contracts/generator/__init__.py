"""Turns `contracts/` into self-contained schemas, pydantic models, TypedDicts and reference pages."""
