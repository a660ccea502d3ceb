"""What every package needs: errors, notices, JSON types, files, tables and wording."""
