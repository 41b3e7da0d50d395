"""Tables: rows taken from classified documents, by rules that people teach on one or two rows.

A `Table` belongs to a template, as a field does, and a `Grid` holds one document's rows of it.

Read in this order:
  models, naming, cells   tables, their names and their cells
  teaching                from typed or marked rows to a rule
  reading, jobs, grids    extracting rows and storing them
  correcting              people's changes to one document's rows
  editing, forgetting     removals and merges; keeping personal words out of rules
  showing, views, api, exports

The method itself is in `extraction.tables`.
"""
