"""Tables of data and truth tables: one reader, and the writers."""
