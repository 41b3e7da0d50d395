"""Values as columns, filters and sort keys, and saved views."""
