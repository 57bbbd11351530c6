"""Every score: of components, of trained models and of the rules, with the pages that show them."""
