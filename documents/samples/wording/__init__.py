"""The templates as data, one module for each fictitious insurer."""
