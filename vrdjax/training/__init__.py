"""The training engine. It is handed a task and knows nothing of any."""
