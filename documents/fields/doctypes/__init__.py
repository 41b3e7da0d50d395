"""Document types: what the templates of one kind of document share, whoever issues it.

A type's members are the fields and tables that its templates have taught. A template that lacks a member is
lent it, and its values are proposed from the rules of its siblings, the type's other templates.

Read in this order:
  models, placing       types, and which one a template has
  parts, equipping      keeping a template's fields and tables in step with its type
  lending               what siblings' rules contribute
  results               checks of sums
  business, guessing    roles: which field is the customer, the number or the end date
  following             the listeners and jobs
  editing, overview     what people change and see, for `views` and `api`
"""
