"""The HTTP API, its web page and the command line."""
