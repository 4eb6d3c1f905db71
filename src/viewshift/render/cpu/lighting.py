"""OpenGL's fixed lighting of a corner, for a local viewer."""

from typing import Any

from viewshift.render.cpu.lanes import (
    Lanes,
    clamp,
    floats,
    floor,
    from_bits,
    inlined,
    larger,
    to_bits,
    where,
    whole,
)
from viewshift.render.cpu.parts import Table
from viewshift.render.cpu.vectors import Triple, dot, minus, plus, scaled, unit


@inlined
def power(base: Lanes, exponent: float) -> Lanes:
    """Return a power of a number from 0 to 1, by series for log₂ and 2ˣ. It is good to 1e-3."""
    bits = to_bits(clamp(base, 1e-30, 1))
    twos = (bits - 0x3F3504F3) >> 23  # The rest lies from √½ to √2.
    rest = from_bits(bits - (twos << 23))
    f = rest - 1
    log = twos + f * ((1.4424 - f * 0.7238) + f * f * (0.5063 - f * 0.3255))
    wanted = larger(log * exponent, -60)
    halvings = floor(wanted)
    f = wanted - halvings
    return from_bits((whole(halvings) + 127) << 23) * (1 + f * (0.6952 + f * (0.2273 + f * 0.0775)))


@inlined
def lit(part: Any, lights: Table, eye: Any, dim: float, point: Triple, normal: Triple) -> Triple:
    """Return the colour of a corner, from 0 to 1. A mirror's `dim` spares the highlights."""
    zero, to_eye = floats(0), unit(minus(eye, point))
    glow = zero + part.emission
    matte, gloss = (glow, glow, glow), (zero, zero, zero)
    for light in lights:
        to_light, strength = plus((zero, zero, zero), light.backward), floats(1)
        if light.spot:
            to_light = unit(minus(light.position, point))
            aim = dot(to_light, light.backward)
            strength = where(aim > light.cos_cutoff, power(aim, light.exponent), 0)
        slant = dot(normal, to_light)
        matte = plus(
            matte, scaled(plus(light.ambient, scaled(light.diffuse, larger(slant, 0))), strength)
        )
        if part.specular:
            # This is the square of the cosine to the direction halfway between light and eye.
            aligned = larger(slant + dot(normal, to_eye), 0)
            shine = power(aligned * aligned / (2 + 2 * dot(to_light, to_eye)), part.shininess / 2)
            gloss = plus(gloss, scaled(light.specular, where(slant > 0, shine * strength, 0)))
    own, gloss = scaled(part.colour, dim), scaled(gloss, part.specular)
    red, green, blue = plus((matte[0] * own[0], matte[1] * own[1], matte[2] * own[2]), gloss)
    return clamp(red, 0, 1), clamp(green, 0, 1), clamp(blue, 0, 1)
