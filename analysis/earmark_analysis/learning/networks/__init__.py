"""Neural networks. Methods import `base`, `inputs`, `architectures` and the studies, none of which imports torch."""
