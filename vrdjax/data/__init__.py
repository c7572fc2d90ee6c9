"""Records, batching, and a reader or writer for each user format. No JAX."""
