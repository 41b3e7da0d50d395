"""The ways in for files: the upload page, folders, ZIP files, manifests and watched folders."""
