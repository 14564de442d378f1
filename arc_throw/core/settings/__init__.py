"""What a throw can be asked for: the settings, their checks and the presets."""
