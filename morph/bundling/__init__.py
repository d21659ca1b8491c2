"""The recipes that build the bundled models. They need the `teachers` extra."""
