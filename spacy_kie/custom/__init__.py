"""From a user's annotations to a packaged pipeline: what `kie train` does."""
