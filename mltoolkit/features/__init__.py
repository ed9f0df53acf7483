"""Label-specific features: centres, the two mappings and sLDA. Private."""
