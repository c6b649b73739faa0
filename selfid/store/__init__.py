"""What selfid records: the placements and their history, in SQLite."""
