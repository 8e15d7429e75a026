"""Find which components read each option."""
