"""The violin-blend study's models: the nearest centroid in a projection of MFCC frames."""
