"""What the user has selected and is doing, and the progress that they see."""
