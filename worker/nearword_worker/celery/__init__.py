"""Hands jobs to workers on other machines."""
