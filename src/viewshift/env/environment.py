"""A LIBERO task as a Gymnasium environment."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from viewshift.common.errors import BadValue, ViewshiftError
from viewshift.common.settings import flattened, unknown
from viewshift.env.inputs import FRAMES
from viewshift.env.lazy import LazyDict
from viewshift.env.sensors import Sensors
from viewshift.env.starts import Start, libero_start
from viewshift.geometry.camera import Camera
from viewshift.geometry.lens import Size
from viewshift.geometry.pose import Mount, Pose
from viewshift.geometry.workspace import sunken
from viewshift.geometry.written import written_pose
from viewshift.render.segments import segment_names
from viewshift.render.settings import Detail
from viewshift.sim.simulator import Simulator, Snapshot, checked_numbers
from viewshift.tasks.catalogue import TaskId
from viewshift.tasks.placement import Resets
from viewshift.tasks.scene import Scene
from viewshift.tasks.settings import OPEN_AND_WAIT

Observation = dict[str, Any]
Info = dict[str, Any]
CameraSpec = Pose | Camera | Mapping[str, Any]
_SEEDS = 2**32


@dataclass(frozen=True, eq=False)
class State:
    """An environment's state, from `get_state`. It pickles. Its fields are not public."""

    task: TaskId
    physics: Snapshot
    steps: int
    lit: tuple[bool, ...]
    next_lit: tuple[bool, ...]
    resets: Resets | None


class LiberoEnv(gymnasium.Env[Observation, ArrayLike]):
    """One of LIBERO's tasks. `viewshift.make` builds it, and describes its arguments.

    An action is 7 numbers from −1 to 1, and lasts 50 ms. The first three move the hand along the
    world's axes, where 1 aims 5 cm away. The next three turn it, as an axis times an angle, where 1
    is 0.5 rad. The last closes the gripper if it is above 0, and opens it if it is below.

    Attributes:
        task: The `TaskId`.
        instruction: The task in words, as evaluations give it to a policy.
        predicates: The parts of the goal, such as `on akita_black_bowl_1 plate_1`.
        segment_names: What each number in a segmentation stands for.
        max_steps: The step at which `truncated` turns true, or None.
        absolute_actions: Whether `step` takes the grip's pose in the world frame, as LIBERO does
            with `use_delta` off: a position in metres, and an axis times an angle in radians.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 20}

    def __init__(
        self,
        physics: Scene,
        source: Path | None = None,
        observations: Sequence[str] = (),
        resolution: Size = 256,
        detail: Detail = "fast",
        settle_steps: int = 10,
        max_steps: int | None = None,
        as_libero: bool = True,
        render_mode: str | None = None,
    ) -> None:
        description = physics.description
        self.sim = Simulator(physics)
        self.task, self.instruction = description.task, description.task.instruction
        self.predicates = description.goal.texts
        self.segment_names = segment_names(description)
        self._camera, self._mount = self.task.arena.camera, Mount()
        self.absolute_actions = False
        self.settle_steps, self.max_steps, self.render_mode = settle_steps, max_steps, render_mode
        self.sensors = Sensors(self.sim, source, resolution, detail, as_libero)
        self._observations = tuple(observations)
        self.observation_space = gymnasium.spaces.Dict(
            {name: self.sensors.space(name) for name in observations}
        )
        self.action_space = gymnasium.spaces.Box(-1, 1, (7,), np.float32)
        self._resets: Resets | None = None
        self._steps, self._lit = 0, (False,) * len(description.burners)
        self._closed = False
        self._halted: str | None = "it has not been reset"

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Begin an episode as LIBERO's `reset` does, and let the scene settle.

        Args:
            seed: As LIBERO's `env.seed` on a new environment, from 0 to 2³² − 1. Without one, the
                series of scenes goes on.
            options: `start` is the number of one of LIBERO's 50 stored starts, to be set after the
                reset. `camera` is passed to `move_camera`.

        Returns:
            The observation, and the `info` of `step` with the `instruction` added.
        """
        self._require(begun=False)
        given = dict(options or {})
        for key in given.keys() - {"start", "camera"}:
            raise BadValue(f"reset: {unknown('option', str(key), ['start', 'camera'])}")
        start, description = given.get("start"), self.sim.description
        if not (start is None or isinstance(start, Start)):
            _check_whole("start", start, len(description.stored_starts))
        if seed is not None:
            seed = _check_whole("seed", seed, _SEEDS)
        if given.get("camera") is not None:
            self.move_camera(given["camera"])
        if set(self._observations) & set(FRAMES):
            # Frames may be read much later. A renderer that can't start should say so now.
            self.sensors.renderer  # noqa: B018
        super().reset(seed=seed)
        if description.placement and seed is not None:
            self._resets = Resets(description.placement, seed)
        if not isinstance(start, Start):
            assert description.placement
            if not self._resets:
                self._resets = Resets(description.placement, int(self.np_random.integers(_SEEDS)))
            start = libero_start(self.sim, self._resets, start)
        self.sim.reset(start.qpos, start.fixtures, start.entry)
        # LIBERO lights a burner only once it has taken a step or been given a state.
        lit = self.sim.fixtures.lit(start.qpos)
        self._lit = self._next_lit = (False,) * len(lit) if start.entry == "reset" else lit
        self._halted = None
        for _ in range(self.settle_steps):
            self._advance(OPEN_AND_WAIT)
        self._steps = 0
        return self.observe(), self._info() | {"instruction": self.instruction}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, Info]:
        """Apply an action. Numbers beyond ±1 are clipped, as in LIBERO.

        Returns:
            The observation; a reward of 1.0 on success and else 0.0; `terminated`, which is
            LIBERO's success; `truncated`, at `max_steps`; and `info`, which has `is_success` and
            `predicates`, a flag for each part of the goal. An episode may go on after either.

        Raises:
            ViewshiftError: The action is not 7 finite numbers, or the simulation has diverged.
        """
        self._require()
        self._advance(action, self.absolute_actions)
        self._steps += 1
        info = self._info()
        truncated = self.max_steps is not None and self._steps >= self.max_steps
        return self.observe(), float(info["is_success"]), info["is_success"], truncated, info

    def observe(self, *names: str | Sequence[str]) -> Observation:
        """Return the present observation, or those parts that `names` gives, declared or not.

        A frame is drawn when it is first read, and shows this moment however late that is.
        """
        self._require()
        wanted = flattened(names) or self._observations
        if not wanted:
            return {}
        state, frame = self.sensors.state(), self.sensors.frame
        if "controller_pose" in wanted:
            state["controller_pose"] = self.sim.controller_pose
        shown = self._camera, self._mount, self._lit
        parts = {name: state[name] if name in state else frame(name, *shown) for name in wanted}
        return parts if parts.keys() <= state.keys() else LazyDict(parts)

    def move_camera(self, camera: CameraSpec) -> None:
        """Move the cameras. They stay there through resets.

        Args:
            camera: A `Pose`, or a dict as in a grid's `poses`, which sets both cameras. Or a
                `Camera`, which puts the third-person one at a place in the world frame.
        """
        if isinstance(camera, Camera):
            self._camera = camera.checked()
            return
        try:
            pose = written_pose(camera, self.task.arena)
        except BadValue as error:
            raise BadValue(f"camera: {error}") from None
        if refusal := sunken(pose, self.task.arena):
            raise BadValue(refusal)
        self._camera, self._mount = pose.camera(self.task.arena), pose.wrist

    @property
    def wrist_camera(self) -> Camera:
        """The wrist camera of the present observation, in the world frame."""
        self._require()
        return self.sensors.wrist_camera(self._mount)

    @property
    def camera(self) -> Camera:
        """The third-person camera, as it stands now. To set it is to call `move_camera`."""
        return self._camera

    @camera.setter
    def camera(self, camera: CameraSpec) -> None:
        self.move_camera(camera)

    def get_state(self) -> State:
        """Return the whole state: physics, controller, fixtures, clock and generator."""
        self._require()
        resets = copy.deepcopy(self._resets)
        return State(self.task, self.sim.snapshot(), self._steps, self._lit, self._next_lit, resets)

    def set_state(self, state: State) -> Observation:
        """Go back to a state of this task, and return its observation. Steps repeat bit for bit.

        The camera stays where it is, so one state can be seen from several.
        """
        self._require(begun=False)
        if not isinstance(state, State):
            raise BadValue(f"set_state takes what get_state returns, not {type(state).__name__}")
        if state.task != self.task:
            raise BadValue(f"this state is of {state.task}, and the environment of {self.task}")
        self.sim.restore(state.physics)
        self._steps, self._halted = state.steps, None
        self._lit, self._next_lit = state.lit, state.next_lit
        self._resets = copy.deepcopy(state.resets)
        return self.observe()

    def set_flat_state(self, flat: ArrayLike) -> Observation:
        """Set time, qpos and qvel as LIBERO's `set_init_state` does, and return the observation."""
        self._require()
        nq, nv = self.sim.model.nq, self.sim.model.nv
        values = checked_numbers(flat, 1 + nq + nv, f"a state of {self.task}")
        self.sim.set_state(values[0], values[1 : 1 + nq], values[1 + nq :])
        self._lit = self._next_lit = self.sim.fixtures.lit(self.sim.qpos)
        return self.observe()

    def render(self) -> Any:
        """Return the third-person frame, if `render_mode` is `rgb_array`."""
        return self.observe("image")["image"] if self.render_mode else None

    def close(self) -> None:
        """Free the renderer. The environment can't be used afterwards."""
        self._closed = True
        self.sensors.close()

    def _require(self, begun: bool = True) -> None:
        if self._closed:
            raise ViewshiftError(f"the environment of {self.task} is closed. Make a new one.")
        if begun and self._halted:
            raise ViewshiftError(f"the environment can't go on, since {self._halted}. Call reset.")

    def _advance(self, action: ArrayLike, absolute: bool = False) -> None:
        try:
            self.sim.step(action, absolute)
        except BadValue:
            raise
        except ViewshiftError as error:
            self._halted = str(error)
            raise
        self._lit, self._next_lit = self._next_lit, self.sim.fixtures.lit(self.sim.data.qpos)

    def _info(self) -> Info:
        holding = self.sim.description.goal.check(self.sim.objects)
        return {"is_success": all(holding), "predicates": holding}


def _check_whole(name: str, value: object, count: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 0 <= int(value) < count:
        raise BadValue(f"{name} must be a whole number from 0 to {count - 1}, and is {value!r}")
    return int(value)
