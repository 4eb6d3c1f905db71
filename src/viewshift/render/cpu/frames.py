"""Draw a frame tile by tile: what is solid, then the mirror's image, then what is transparent."""

import copy
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewshift.common.arrays import FloatArray, Image, IntArray
from viewshift.common.store import Json
from viewshift.geometry.camera import Camera
from viewshift.geometry.lens import Size
from viewshift.render.cpu.canvas import NOTHING, SAMPLES, TILE, Canvas, blank_canvas
from viewshift.render.cpu.fragments import list_fragments
from viewshift.render.cpu.lanes import WIDTH
from viewshift.render.cpu.parts import LIGHT, PART, Table
from viewshift.render.cpu.raster import rasterise
from viewshift.render.cpu.scenery import scenery
from viewshift.render.cpu.shading import resolve, shade
from viewshift.render.cpu.view import View
from viewshift.render.distortion import Window
from viewshift.render.renderer import Renderer
from viewshift.tasks.scene import Scene
from viewshift.tasks.world import WorldState

# OpenGL reads depth from this sample, which lies 1/8 left of the pixel's centre and 3/8 below it.
_DEPTH_SAMPLE, _TO_CENTRE = 3, np.array([[0, 0, -0.125], [0, 0, 0.375], [0, 0, 0]])
# MuJoCo draws what is transparent twice. Where it lies in a solid face, as on the wine rack, OpenGL
# shows both passes or neither, as its rounding falls. We show one.
_GLASS_PASSES = 1.0001, 0.9999


class _Shot(NamedTuple):
    view: View
    poses: FloatArray
    solid: IntArray


class CpuRenderer(Renderer):
    """Draws the parts of a task's `source` that `physics` has the bodies of."""

    name = "viewshift"

    def __init__(self, source: Path, physics: Scene, size: Size) -> None:
        super().__init__(Scene(copy.copy(physics.model), physics.description), size)
        baked, self._arrays = scenery(source)
        bodies = {self._model.body(i).name: i for i in range(self._model.nbody)}
        parts = [part for part in baked["parts"] if part["body"] in bodies]
        self._parts, self._lights = self._table(parts, PART), self._table(baked["lights"], LIGHT)
        self._bodies = np.array([bodies[part["body"]] for part in parts])
        self._offsets = np.array([[*part["pose"], [0, 0, 0, 1]] for part in parts])
        self._burners = np.array([-1 if p["burner"] is None else p["burner"] for p in parts])
        self._tops_m = [part.get("top_m") for part in parts]
        self._is_solid = self._parts["opacity"] == 1
        self._transparent = np.flatnonzero(~self._is_solid)
        # MuJoCo has one mirror at most.
        self._mirrors = [(i, p["reflectance"]) for i, p in enumerate(parts) if p["reflectance"]][:1]
        self._clip = np.array([0, 0, 1 / baked["near_m"]], np.float32)
        triangles = int(self._parts["blocks"].sum()) * WIDTH * len(_GLASS_PASSES)
        self._canvas, self._mirror_canvas = (blank_canvas(len(parts), triangles) for _ in range(2))

    def _colours(self, world: WorldState, camera: Camera, window: Window) -> Image:
        image = np.empty((*window.size, 3), np.uint8)
        self._lights["backward"][0] = camera.axes[:, 2]
        for shot, (rows, columns) in self._tiles(world, camera, window):
            self._paint(self._canvas, shot)
            resolve(self._canvas, shot.view, image, columns.start, rows.start)
        return image

    def _depths(self, world: WorldState, camera: Camera, window: Window) -> NDArray[np.float32]:
        depths, canvas = np.empty(window.size, np.float32), self._canvas
        for shot, place in self._tiles(world, camera, window):
            self._rasterise(canvas, shot.view, shot.view.maps(shot.poses), shot.solid)
            depths[place] = 1 / _pixels(canvas.nearness, shot.view)[..., _DEPTH_SAMPLE]
        return depths

    def _numbers(self, world: WorldState, camera: Camera, window: Window) -> NDArray[np.int32]:
        numbers, canvas = np.empty(window.size, np.int32), self._canvas
        shown = np.flatnonzero(self._burners < 0)
        for shot, place in self._tiles(
            world, camera, Window(window.size, window.intrinsics + _TO_CENTRE)
        ):
            self._rasterise(canvas, shot.view, shot.view.maps(shot.poses), shown)
            owners = _pixels(canvas.owners, shot.view)[..., _DEPTH_SAMPLE]
            parts = shown[np.searchsorted(canvas.ends[shown], owners, side="right")]
            numbers[place] = self._segments[self._bodies[parts]]
        return numbers

    def close(self) -> None:
        """Do nothing, since all is freed with the renderer."""

    def _table(self, rows: list[Json], kind: np.dtype[Any]) -> Table:
        table = np.zeros(len(rows), kind)
        for record, row in zip(table, rows, strict=True):
            for key in row.keys() & set(kind.names or ()):
                value = row[key]
                record[key] = self._arrays[value].ctypes.data if isinstance(value, str) else value
        return table

    def _tiles(
        self, world: WorldState, camera: Camera, window: Window
    ) -> Iterator[tuple[_Shot, tuple[slice, slice]]]:
        shown = np.array([*self._arrange(world), True])[self._burners]
        frames = np.zeros((self._model.nbody, 4, 4))
        frames[:, :3, :3], frames[:, :3, 3] = self._data.xmat.reshape(-1, 3, 3), self._data.xpos
        frames[:, 3, 3] = 1
        poses, solid = frames[self._bodies] @ self._offsets, np.flatnonzero(shown & self._is_solid)
        poses[-1, :3, 3] = camera.position  # The sky.
        matrix = window.from_corner @ camera.extrinsics()
        whole = View(matrix, camera.position.astype("f"), self._clip, 0, 0, 0)
        height, width = window.size
        for top in range(0, height, TILE):
            for left in range(0, width, TILE):
                view = whole.cropped(left, top, min(TILE, width - left), min(TILE, height - top))
                yield _Shot(view, poses, solid), np.s_[top : top + TILE, left : left + TILE]

    def _rasterise(self, canvas: Canvas, view: View, maps: Any, chosen: IntArray) -> int:
        used = view.height * view.stride * SAMPLES
        canvas.nearness[:used], canvas.owners[:used], canvas.colours[:used] = 0, NOTHING, 0
        return rasterise(canvas, view, self._parts, maps, chosen, 0, 1.0)

    def _paint(self, canvas: Canvas, shot: _Shot) -> None:
        view, maps, poses = shot.view, shot.view.maps(shot.poses), shot.poses.astype(np.float32)

        def colour(chosen: IntArray, first: int, end: int) -> int:
            if end > first:
                list_fragments(canvas, view, first, end)
                shade(canvas, view, self._parts, maps, poses, self._lights, chosen, first)
            return end

        count = colour(shot.solid, 0, self._rasterise(canvas, view, maps, shot.solid))
        for mirror, reflectance in [] if view.mirrored else self._mirrors:
            self._reflect(shot, mirror, reflectance)
        for one, favour in product(self._transparent[:, None], _GLASS_PASSES):
            end = rasterise(canvas, view, self._parts, maps, one, count, favour)
            count = colour(one, count, end)

    def _reflect(self, shot: _Shot, mirror: int, reflectance: float) -> None:
        """Add the mirror's image to its samples, drawing only the rectangle around them."""
        canvas, before = self._canvas, shot.solid[shot.solid < mirror][-1]
        first, end = canvas.ends[before], canvas.ends[mirror]
        pixels = canvas.fragments[0, canvas.starts[first] : canvas.starts[end]]
        # The canvas's rows are padded to a multiple of four pixels.
        pixels = pixels[pixels & 0xFFFF < shot.view.width]
        if not len(pixels):
            return
        rows, columns = pixels >> 16, pixels & 0xFFFF
        top, left = int(rows.min()), int(columns.min())
        height, width = int(rows.max()) + 1 - top, int(columns.max()) + 1 - left
        normal = shot.poses[mirror, :3, 2]
        plane = np.append(normal, -normal @ shot.poses[mirror, :3, 3] - self._tops_m[mirror])
        view = shot.view.cropped(left, top, width, height).reflected(plane, reflectance)
        # The sky is not reflected.
        others = shot.solid[shot.solid != mirror][:-1]
        self._paint(self._mirror_canvas, _Shot(view, shot.poses, others))
        place = np.s_[top : top + height, left : left + width]
        owners = _pixels(canvas.owners, shot.view)[place]
        own = _pixels(canvas.colours, shot.view)[place].view(np.uint8)
        image = _pixels(self._mirror_canvas.colours, view) * ((owners >= first) & (owners < end))
        own += np.minimum(image.view(np.uint8), 255 - own)


def _pixels(samples: NDArray[Any], view: View) -> NDArray[Any]:
    """Return a canvas's buffer as (height, width, 4)."""
    used = samples[: view.height * view.stride * SAMPLES]
    return used.reshape(view.height, view.stride, SAMPLES)[:, : view.width]
