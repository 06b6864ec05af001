"""What a difference from an original means: an error, a warning or nothing."""
