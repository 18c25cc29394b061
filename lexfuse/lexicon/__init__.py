"""Lexica as Arrow tables: the schema, the scales, the readers and the writers."""
