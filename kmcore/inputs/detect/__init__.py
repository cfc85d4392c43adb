"""Which shape a table has, and which column plays which part."""
