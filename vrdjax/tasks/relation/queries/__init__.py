"""The paper's decoder, with its targets and loss."""
