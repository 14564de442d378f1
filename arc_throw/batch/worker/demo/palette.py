"""The demo's colours."""

FLOOR, SLATE, INK = "#3f5878", "#8b9bb4", "#2b1c16"
WHITE, STEEL, WOOD, DARK_WOOD = "#fbf6ec", "#f0f6ff", "#e2b57c", "#a8713f"
ORANGE, RED, YELLOW, GREEN = "#ff8a2b", "#ee4b42", "#ffd046", "#3fd6a4"
BAIZE, VIOLET = "#2b7f66", "#a678f0"
