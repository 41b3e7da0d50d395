"""A customer's documents, gathered by CPF or CNPJ."""
