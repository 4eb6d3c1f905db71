"""Our client against vla-eval's own server, and against what its own LIBERO benchmark sends."""

import runpy
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import anyio
import numpy as np
import pytest
import torch
from anyio.from_thread import start_blocking_portal
from vla_eval.connection import Connection
from vla_eval.model_servers.predict import PredictModelServer
from vla_eval.model_servers.serve import serve_async
from vla_eval.runners.sync_runner import SyncEpisodeRunner

from viewshift.common.errors import ViewshiftError
from viewshift.evaluate.cells import Evaluator
from viewshift.evaluate.external import ExternalPolicy
from viewshift.evaluate.loading import loaded
from viewshift.evaluate.settings import External, Rollout, Trial
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.pose import Pose
from viewshift.render.settings import Look

EXAMPLE = Path(__file__).parents[2] / "examples/policy"
WAYPOINTS = runpy.run_path(str(EXAMPLE / "waypoints.py"))["Waypoints"](EXAMPLE / "waypoints.json")
EVERYTHING = {"send_wrist_image": True, "send_state": True}


class Model(PredictModelServer):
    def __init__(self, decide, asks, chunk_size=None):
        super().__init__(chunk_size=chunk_size)
        self.decide, self.asks, self.heard = decide, asks, []

    def get_observation_params(self):
        return self.asks

    def predict(self, obs, ctx):
        self.heard.append(obs)
        return {"actions": self.decide(obs)}

    async def on_episode_start(self, config, ctx):
        self.heard.append(config)
        await super().on_episode_start(config, ctx)

    async def on_episode_end(self, result, ctx):
        self.heard.append({key: result.get(key) for key in ("metrics", "steps")})
        await super().on_episode_end(result, ctx)


@contextmanager
def serving(model):
    with start_blocking_portal() as portal:
        task, port = portal.start_task(serve_async, model, "127.0.0.1", 0)
        yield f"ws://127.0.0.1:{port}"
        task.cancel()


@pytest.fixture(scope="module")
def episodes(workspace):
    physics = workspace.build("scenes/fixed/physics.mjb")

    def run(policy, count=1, steps=220, side=64, entry=(), **settings):
        rollout, look = Rollout(max_steps=steps, release_steps=0), Look(resolution=side)
        trial = Trial(starts="libero", rollout=rollout, render=look, **settings)

        def of(policy):
            runner = ExternalPolicy(policy, "mine", None, 0, {}, TABLETOP)
            evaluator = Evaluator(runner, physics, workspace.results / "scenes/task.xml", trial)
            return [evaluator.run(Pose(), number) for number in range(count)]

        if not isinstance(policy, Model):
            return of(policy)
        with serving(policy) as address:
            given = {"server": address, "version": 1, "protocol": "vla-eval"} | dict(entry)
            with loaded(External(**given), trial) as (client, *_):
                return of(client)

    return run


def assert_alike(ours, theirs):
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs)
        for key in theirs:
            assert_alike(ours[key], theirs[key])
    elif isinstance(theirs, np.ndarray):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        errors = np.abs(ours.astype(float) - theirs)
        assert errors.mean() < 1 if ours.dtype == np.uint8 else errors.max() < 1e-5
    else:
        assert ours == theirs


@pytest.mark.parametrize(
    ("asks", "action"),
    [
        (
            {"env_seed": 3, "quat_no_antipodal": True} | EVERYTHING,
            [0.4, 0.3, -0.3, -0.6, 0, 0.4, 0],
        ),
        ({"seed": 3, "absolute_action": True} | EVERYTHING, [-0.1, 0.1, 1.1, 2.3, 2.3, 0, -0.2]),
    ],
    ids=["oft", "xvla"],
)
def test_a_server_is_sent_what_vla_evals_own_benchmark_sends(
    episodes, stock_task, monkeypatch, asks, action
):
    # Its module and its class change both for good.
    monkeypatch.setenv("EGL_PLATFORM", "surfaceless")
    monkeypatch.setattr(torch, "load", torch.load)
    from vla_eval.benchmarks.libero.benchmark import LIBEROBenchmark

    ours, theirs = (Model(lambda _: np.array(action), asks) for _ in range(2))
    episodes(ours, count=2, steps=3, side=256, fixture_seed=3)
    benchmark = LIBEROBenchmark(**asks)

    async def their_loop(address):
        async with Connection(address) as connection:
            for number in range(2):
                task = benchmark.get_tasks()[0] | {"episode_idx": number}
                await SyncEpisodeRunner().run_episode(benchmark, task, connection, max_steps=3)
            await anyio.sleep(0.2)

    with serving(theirs) as address:
        anyio.run(their_loop, address)
    benchmark.cleanup()
    assert len(theirs.heard) == 10
    # Our connection may close before the server has read of the last episode's end.
    for own, expected in zip(ours.heard[:9], theirs.heard[:9], strict=True):
        assert_alike(own, expected)


def test_the_same_records_as_that_policy_run_as_a_class(episodes):
    def decide(position, fingers, image, wrist):
        seen = {"eef_position": position, "gripper_width": -np.diff(fingers)}
        actions = np.array(WAYPOINTS.act(seen))
        actions[:, :2] += [image[:, :30].sum() % 7 / 1000, wrist[:, :30].sum() % 7 / 1000]
        return actions.astype(np.float32)  # As their server would.

    def predict(obs):
        frames = (frame[:, ::-1] for frame in obs["images"].values())
        return decide(obs["states"][:3], obs["states"][6:], *frames)

    inputs = "eef_position", "gripper_qpos", "image", "wrist_image"
    own = SimpleNamespace(inputs=inputs, output="actions", reset=lambda: None)
    own.act = lambda seen: decide(*seen.values())
    here, there = episodes(own, 2), episodes(Model(predict, EVERYTHING, chunk_size=5), 2)
    for first, second in zip(here, there, strict=True):
        assert (first.start_id, first.score) == (second.start_id, second.score)
        assert np.array_equal(first.trace.qpos, second.trace.qpos)
    assert "place" in {episode.score.outcome for episode in here}


def test_it_is_sent_no_more_than_it_asks_for_and_a_control_hides_the_instruction(episodes):
    model = Model(lambda _: np.zeros(7), {"success_mode": "accumulate"})
    entry = {"observation_params": {"success_mode": None}}
    episodes(model, steps=1, entry=entry, withheld="instruction")
    start, seen = model.heard[:2]
    assert (list(seen), list(seen["images"])) == (["images", "task_description"], ["agentview"])
    assert start["task"]["name"] == seen["task_description"]
    assert "next to the ramekin" in seen["task_description"]


@pytest.mark.parametrize(
    ("asks", "decide", "entry", "message"),
    [
        ({"env_seed": 7}, None, {}, "asks for env_seed 7, and task.fixture_seed is 0"),
        (
            {"num_steps_wait": 15},
            None,
            {},
            "num_steps_wait 15, and the layout's settle_steps is 10",
        ),
        ({"send_video_history": True}, None, {}, "asks for send_video_history, which"),
        ({}, lambda _: 1 / 0, {}, "failed:\n.*ZeroDivisionError"),
        ({}, lambda _: np.zeros(20), {}, "must answer with 7 numbers"),
        ({}, lambda _: np.full(7, np.nan), {}, "not finite"),
        ({}, None, {"protocol": "openpi", "timeout_s": 0.3}, "set `protocol` to vla-eval"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(episodes, asks, decide, entry, message):
    with pytest.RaisesGroup(ViewshiftError, allow_unwrapped=True) as raised:
        episodes(Model(decide, asks), entry=entry)
    assert raised.match(message)
