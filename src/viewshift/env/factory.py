"""Make an environment from a task's name."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from gymnasium.envs.registration import EnvSpec
from pydantic import Field

from viewshift.common.settings import Many, Settings, validated
from viewshift.env.environment import CameraSpec, LiberoEnv
from viewshift.env.inputs import CAMERAS, STATE
from viewshift.geometry.lens import Size
from viewshift.render.settings import Detail, size_within
from viewshift.tasks.cache import compiled
from viewshift.tasks.catalogue import STEP_LIMITS, TaskId


class _Options(Settings):
    cameras: Many[Literal["agentview", "wrist"]]
    resolution: Annotated[Size, size_within(1, 4096)]
    detail: Detail
    depth: bool
    segmentation: bool
    settle_steps: Annotated[int, Field(ge=0, le=1000)]
    max_steps: Annotated[int, Field(ge=1)] | None
    render_mode: Literal["rgb_array"] | None


def make(
    task: TaskId | str,
    *,
    cameras: Sequence[str] = ("agentview", "wrist"),
    resolution: Size = 256,
    detail: str = "fast",
    camera: CameraSpec | None = None,
    depth: bool = False,
    segmentation: bool = False,
    settle_steps: int = 10,
    max_steps: int | Literal["suite"] | None = "suite",
    render_mode: str | None = None,
) -> LiberoEnv:
    """Return one of LIBERO's tasks as a Gymnasium environment. Its first use compiles the task.

    Args:
        task: `SUITE/NUMBER`, such as `libero_goal/3`, or `SUITE/NAME`.
        cameras: Those whose frames each observation has: `agentview`, `wrist`, both or `()`.
        resolution: The side of a frame, or its height and width, in pixels from 1 to 4096.
        detail: `fast` draws with viewshift's own renderer, and `stock` with MuJoCo's OpenGL.
        camera: Where to move the cameras, as for `LiberoEnv.move_camera`.
        depth: Whether each camera also gives distances along its optical axis, in metres.
        segmentation: Whether each camera also gives indices into `LiberoEnv.segment_names`.
        settle_steps: How many steps a reset waits with the gripper open. LIBERO starts its objects
            in the air, and evaluations wait 10.
        max_steps: The step at which an episode is truncated. `suite` is the usual limit of the
            task's suite, and None is no limit.
        render_mode: With `rgb_array`, `render` returns the `agentview` frame.

    Raises:
        ViewshiftError: The task is unknown or can't be compiled, or an argument has a bad value.
    """
    task = TaskId.parse(task)
    given: dict[str, Any] = {
        "cameras": cameras or (),
        "resolution": resolution,
        "detail": detail,
        "depth": depth,
        "segmentation": segmentation,
        "settle_steps": settle_steps,
        "max_steps": STEP_LIMITS[task.suite] if max_steps == "suite" else max_steps,
        "render_mode": render_mode,
    }
    options = validated(_Options, given, "make")
    kinds = ["image"] + ["depth"] * options.depth + ["segmentation"] * options.segmentation
    source, physics = compiled(task)
    env = LiberoEnv(
        physics,
        source,
        [*STATE, *(CAMERAS[name] + kind for name in options.cameras for kind in kinds)],
        **options.model_dump(exclude={"cameras", "depth", "segmentation"}),
    )
    if camera is not None:
        env.move_camera(camera)
    env.spec = EnvSpec(
        f"viewshift/{task.suite}-{task.number}",
        "viewshift:make",
        max_episode_steps=options.max_steps,
        order_enforce=False,
        disable_env_checker=True,
        kwargs=given | {"task": str(task), "camera": camera},
    )
    return env
