"""Values taken from classified documents, by rules that people teach on one example.

A person's answer for a value is a lesson. It teaches a rule, which says where the value lies among the
template's wording. A value that the rules are unsure of has a flag, and waits for a person. A field's
spelling, or convention, says whether its dates and numbers are written as in Brazil or in English.

Read in this order:
  models                       fields, rules, values and lessons
  naming, searching, answers   from what a person typed to an answer and its rule
  teaching, undoing            storing a lesson, and taking it back
  knowledge, jobs, values      reading the other documents, and what follows a change of values
  editing, forgetting          removals and merges; keeping personal words out of rules
  ranking, keys, writing       sort keys, and values as people write them
  pages, api, reports          views, routes and exports

`extraction` holds the method itself. `tables`, `doctypes`, `desk`, `columns` and `customers` build on all
this, each on those before it.
"""
