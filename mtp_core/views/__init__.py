"""How results are shown. Each table is built once, for the terminal, Markdown, CSV and pages."""
