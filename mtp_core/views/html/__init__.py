"""Self-contained pages for reports and results. They make no request."""
