"""Decide where a flight's keys go: on the thrown object itself, or on a helper that it follows.

Its own channels are best, since that is where animators look. They cannot carry a clean flight
under a moving parent, NLA strips or curve modifiers, nor where the user's keys are meant for a
hand's space.
"""
