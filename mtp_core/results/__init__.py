"""What every result has in common: its metrics, its gates, its kind, and how it is opened again."""
