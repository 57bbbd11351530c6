"""`python -m spacy_clinnlp` is the `clinnlp` command."""

from spacy_clinnlp.cli.app import main

if __name__ == "__main__":
    main()
