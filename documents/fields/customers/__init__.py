"""A customer's documents, gathered by CPF or CNPJ.

`numbers` reads what was typed, `finding` finds the documents, and `gathering` groups them by policy for
`views` and `api`.
"""
