"""Which examples are in dispute. Matching asks this; `conflicts` opens and settles the disputes."""
