"""A rasteriser that draws what MuJoCo's OpenGL does. docs/development.md describes its stages."""
