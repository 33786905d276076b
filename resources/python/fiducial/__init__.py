"""The Python side of Fiducial."""
