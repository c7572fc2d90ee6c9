"""Video relation detection with the tracklet Transformer (Gao et al., ACM MM 2021)."""
