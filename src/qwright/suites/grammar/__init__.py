"""The built-in reader of requirements: it places every word, or refuses."""
