"""The `semantic` checker: local models that read for meaning, and need no PyTorch."""
