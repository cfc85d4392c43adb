"""A context for each shape of table. Each gives lifetimes."""
