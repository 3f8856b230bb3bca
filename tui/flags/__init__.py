"""The flags that describe a world or a screen, on the command line and in a tour's stops."""
