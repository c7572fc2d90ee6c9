"""TFRecords with TFDS metadata, their manifests and splits, and the loader. No JAX."""
