"""Person re-identification (MMVRAC, track 4)."""
