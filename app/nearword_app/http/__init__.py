"""What requests pass through: middleware, limits, errors and the fast path."""
