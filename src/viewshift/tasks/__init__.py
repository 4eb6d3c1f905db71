"""LIBERO's 130 tasks: their names, goals and starts, and the compiling of their scenes."""
