"""Running a product on one input file: apart from the references, within limits, measured, and with a private log."""
