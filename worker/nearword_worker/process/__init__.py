"""Starts and watches a job's process."""
