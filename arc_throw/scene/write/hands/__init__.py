"""Write what hands need: holds, and the offsets of their controls."""
