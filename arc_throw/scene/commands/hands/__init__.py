"""The steps that concern a hand: holding with it, and easing it."""
