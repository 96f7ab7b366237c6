"""HTTP routes. Each module here has a `router`, which the application includes."""
