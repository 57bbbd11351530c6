"""One topic a module, each with a `run(bench)` that yields figures."""
