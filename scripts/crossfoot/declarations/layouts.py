"""How a dataset's or a control's files are laid out."""

from crossfoot.declarations.settings import Settings


class Layout(Settings):
    files: str | None = None
    """A pattern for the files' names, where they are not named after the resource."""
    encoding: str | None = None
