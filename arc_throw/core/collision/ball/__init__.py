"""The ball model: bouncing, sliding and rolling among triangles."""
