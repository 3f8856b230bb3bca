"""What rules are made of: base classes, exploration, step sizes, learned models, recording."""
