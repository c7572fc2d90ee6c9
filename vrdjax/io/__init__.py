"""Bytes to values: JSON, tables, archives, pickles, images and video. No JAX."""
