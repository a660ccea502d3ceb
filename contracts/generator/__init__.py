"""Turns `contracts/` into self-contained schemas, pydantic models and reference pages."""
