"""A model's inputs. Models store these by name, so a name never changes its meaning.

A name is `group:detail`. The report card weighs inputs by group.
"""

from wolfcast.inference.panel import Floats

Columns = dict[str, Floats]
