"""Annotations, predictions and records. No JAX."""
