"""Dossiers as archivists work with them: listed, joined, separated, decided and exported."""
