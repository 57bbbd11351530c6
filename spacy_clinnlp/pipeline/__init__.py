"""The spaCy components, one a file. They talk to each other only through the Doc."""
