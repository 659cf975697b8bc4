"""Steps that each remove one feature from a model, and carry solutions back."""
