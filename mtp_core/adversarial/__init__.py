"""Seeded adversarial scenarios, and the invariants that a product must keep in them."""
