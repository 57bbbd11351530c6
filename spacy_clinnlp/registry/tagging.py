"""The factories of the chunker, the sentence roles and the linker."""
