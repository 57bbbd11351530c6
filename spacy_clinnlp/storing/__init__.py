"""How an `Analysis` is kept on a Doc, and in a saved one."""
