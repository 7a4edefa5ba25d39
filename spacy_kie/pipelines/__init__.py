"""The shipped pipelines, and what builds and installs them."""
