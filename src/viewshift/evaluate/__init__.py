"""Running exported policies and scoring their episodes."""
