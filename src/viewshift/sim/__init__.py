"""Stepping a scene: robosuite's controller and MuJoCo's physics."""
