"""Answers from the stored versions: for stations, points, grids and callers' own inputs."""
