"""Thinc networks, and Hugging Face models. Only `encoder` and `recurrent` import PyTorch at once."""
