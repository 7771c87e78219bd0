"""The web application in which finance people decide, match and sign. Its pages only call `Books`, and draw."""
