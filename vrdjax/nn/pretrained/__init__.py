"""Networks that load Hugging Face safetensors, and give the outputs of `transformers`."""
