"""What happens on arrival."""
