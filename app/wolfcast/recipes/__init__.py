"""The algorithms' names and presets, so that a bad request is refused before it is queued."""

from wolfcast.recipes.resolution import ALGORITHMS, resolve
from wolfcast.recipes.settings import Recipe

__all__ = ["ALGORITHMS", "Recipe", "resolve"]
