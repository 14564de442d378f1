"""Read a CSV or TOML list of throws."""
