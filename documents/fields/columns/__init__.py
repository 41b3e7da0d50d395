"""The list of documents, with values as its columns, filters and order, and saved views.

A request's way:
  catalogue            the fields and roles that can be columns
  addresses, asking    the query string, read into an `Asked`
  filtering, sorting   the queries on values
  finding              the documents, as a `Found`
  showing, pages       the page

Saved views are in `models`, `saving`, `following`, `counts`, `views` and `api`.
"""
