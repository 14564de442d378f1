"""Many throws in one go: as keyed objects, as instances, or as a burst."""
