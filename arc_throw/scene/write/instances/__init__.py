"""A volley as instances: its points, and the Geometry Nodes that move them."""
