"""Starting a bundle, and writing the recomputed numbers into its manifest."""
