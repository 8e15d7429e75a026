"""What several libraries need."""
