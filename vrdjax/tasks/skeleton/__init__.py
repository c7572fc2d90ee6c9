"""Action recognition from skeletons (MMVRAC, track 2)."""
