"""HTTP routes. The application includes each module's `router`."""
