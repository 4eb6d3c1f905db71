"""The LIBERO scene: assets, compiler, physics, servo, goal and renderer."""
