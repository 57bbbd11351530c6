"""The `clinnlp` command: one subcommand a file, with no logic of its own."""
