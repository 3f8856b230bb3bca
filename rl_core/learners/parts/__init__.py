"""What rules are made of: base classes, exploration, step sizes, tables and learned models."""
