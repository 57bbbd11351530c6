"""Finding identifiers in text, and making what replaces them. `finder.Finder` is the way in."""
