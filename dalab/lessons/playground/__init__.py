"""The Playground: its setups, its gallery, and what its stage draws."""
