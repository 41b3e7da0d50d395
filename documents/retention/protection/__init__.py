"""What a record has gained stays until an archivist gives it up."""
