"""The `english` normaliser: it forgives style, and never a wrong sign, amount or unit."""
