"""The checker that reads for meaning with local models. `semantic` and `model` are its two back ends."""
