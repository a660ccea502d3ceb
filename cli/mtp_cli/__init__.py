"""The `mtp` command. It parses arguments, calls `mtp_core` and renders the result; none of it is public."""
