"""Serialisation of documents and tables to file formats."""
