"""One topic a module, each with a `run(data)` that yields figures."""
