"""Reading tables: a module for each kind of file, and the steps that they share."""
