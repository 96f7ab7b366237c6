"""What routes work with: the open models, threads and metrics."""
