"""What code may have changed where it is not followed."""
