"""Uploads, checkpoints and models, on disk or in S3."""
