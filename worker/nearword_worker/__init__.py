"""Runs jobs: each in a fresh subprocess, under a supervisor that holds its lease."""
