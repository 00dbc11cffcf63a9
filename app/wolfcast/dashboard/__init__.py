"""The pages that the API serves at `/`. They are plain ES modules under `static/`."""
