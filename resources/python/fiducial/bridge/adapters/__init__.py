"""One adapter for each library. Only the one that an instrument names is imported."""
