"""The providers, each through its official SDK."""
