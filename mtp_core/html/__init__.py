"""Self-contained pages for reports and results. They have no script, and make no request."""
