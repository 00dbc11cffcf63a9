"""From rows, a recipe and a seed to a regressor: the one path for jobs and estimators."""
