"""What a job does, inside its process."""
