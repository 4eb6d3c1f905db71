"""A user's policy, in process and behind a server, against a loop on stock LIBERO."""

import runpy
import socket
import threading
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace

import msgpack
import numpy as np
import pytest
from PIL import Image
from websockets.sync.server import serve

from spatial import BOWL
from viewshift.common.errors import ViewshiftError
from viewshift.env.inputs import NEEDS
from viewshift.evaluate.cells import Evaluator
from viewshift.evaluate.external import ExternalPolicy
from viewshift.evaluate.failures import RIM, failure, grasp_error_m
from viewshift.evaluate.loading import loaded
from viewshift.evaluate.settings import External, FailureRules, Rollout, Trial
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.pose import Pose
from viewshift.render.settings import Render
from viewshift.tasks.settings import OPEN_AND_WAIT

EXAMPLE = Path(__file__).parents[2] / "examples/policy"
WAYPOINTS = runpy.run_path(str(EXAMPLE / "waypoints.py"))["Waypoints"](EXAMPLE / "waypoints.json")


@contextmanager
def served_policy(entry):
    with loaded(entry, Trial()) as (client, *_):
        yield client


def policy(act, inputs=("eef_position",), output="actions"):
    return SimpleNamespace(inputs=inputs, output=output, reset=lambda: None, act=act)


@pytest.fixture(scope="module")
def episodes(workspace):
    physics = workspace.build("scenes/fixed/physics.mjb")

    def run(policy, numbers=(0,), steps=220, detail="fast", side=96, replan=None, seed=0):
        rollout = Rollout(max_steps=steps, release_steps=0)
        trial = Trial(
            starts="libero", rollout=rollout, render=Render(resolution=side, detail=detail)
        )
        runner = ExternalPolicy(policy, "mine", replan, seed, {}, TABLETOP)
        evaluator = Evaluator(runner, physics, workspace.results / "scenes/task.xml", trial)
        return [evaluator.run(Pose(), number) for number in numbers]

    return run


def stock_start(stock_task, env, number):
    """Begin an episode as published evaluation scripts do, after the resets of those before it."""
    env.seed(0)
    for _ in range(number):
        env.env._reset_internal()
    env.reset()
    env.set_init_state(stock_task.stored_starts[number])
    return [env.step(OPEN_AND_WAIT)[0] for _ in range(10)][-1]


def test_a_7d_policy_has_the_same_outcomes_as_in_a_stock_loop(episodes, stock_task):
    env, expected, numbers = stock_task.make_env(), [], range(11, 15)
    for number in numbers:
        seen, plan, done, steps = stock_start(stock_task, env, number), [], False, 0
        while not done and steps < 220:
            width = -np.diff(seen["robot0_gripper_qpos"])
            plan = plan or WAYPOINTS.act(
                {"eef_position": seen["robot0_eef_pos"], "gripper_width": width}
            )
            seen, _, done, _ = env.step(plan.pop(0))
            steps += 1
        expected.append((done, steps))
    assert [
        (e.score.outcome == "place", e.score.steps) for e in episodes(WAYPOINTS, numbers)
    ] == expected
    assert {done for done, _ in expected} == {True, False}


@pytest.mark.parametrize(("key", "is_an_input"), [("image", True), ("weights", False)])
def test_reading_an_undeclared_input_says_where_to_declare_it(episodes, key, is_an_input):
    with pytest.raises(KeyError) as caught:
        episodes(policy(lambda observation: observation[key]))
    assert ("`inputs`" in "".join(getattr(caught.value, "__notes__", []))) == is_an_input


def pack(array):
    return {
        b"__ndarray__": True,
        b"data": array.tobytes(),
        b"dtype": array.dtype.str,
        b"shape": array.shape,
    }


def unpack(fields):
    if b"__ndarray__" not in fields:
        return fields
    return np.ndarray(fields[b"shape"], fields[b"dtype"], fields[b"data"])


@contextmanager
def served(infer, size=224, **settings):
    """Yield the policy of a server on loopback. Text from `infer` is sent as an error."""

    def handle(connection):
        connection.send(msgpack.packb({}))
        for message in connection:
            answer = infer(msgpack.unpackb(message, object_hook=unpack))
            if answer is None:
                return
            connection.send(
                answer if isinstance(answer, (str, bytes)) else msgpack.packb(answer, default=pack)
            )

    with serve(handle, "127.0.0.1", 0, max_size=None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"127.0.0.1:{server.socket.getsockname()[1]}"
        with served_policy(
            External(server=address, version=1, image_size=size, **settings)
        ) as client:
            yield client


def test_a_server_gets_what_openpis_own_loop_would_send(episodes, stock_task):
    turn, requests = np.array([0.4, 0.3, -0.3, 0.2, -0.3, 0.4, 1]), []
    with served(
        lambda request: requests.append(request) or {"actions": np.tile(turn, (10, 1))}
    ) as client:
        episodes(client, [3], steps=6, detail="stock", side=256, replan=5)
    env = stock_task.make_env(256, ["agentview", "robot0_eye_in_hand"])
    from robosuite.utils.transform_utils import quat2axisangle

    first = stock_start(stock_task, env, 3)
    second = [env.step(turn)[0] for _ in range(5)][-1]
    env.close()
    for request, seen in zip(requests, [first, second], strict=True):
        assert request["prompt"] == stock_task.instruction
        state = [
            seen["robot0_eef_pos"],
            quat2axisangle(seen["robot0_eef_quat"]),
            seen["robot0_gripper_qpos"],
        ]
        np.testing.assert_allclose(request["observation/state"], np.concatenate(state), atol=1e-7)
        for key, camera in ("image", "agentview"), ("wrist_image", "robot0_eye_in_hand"):
            turned = Image.fromarray(seen[f"{camera}_image"][::-1, ::-1])
            expected, sent = (
                np.array(turned.resize((224, 224), Image.BILINEAR), int),
                request[f"observation/{key}"],
            )
            assert sent.dtype == np.uint8
            assert np.abs(sent - expected).mean() < 0.1


def test_the_same_outcomes_in_process_and_through_a_server(episodes):
    def decide(position, fingers, image, wrist):
        actions = np.array(
            WAYPOINTS.act({"eef_position": position, "gripper_width": -np.diff(fingers)})
        )
        actions[:, :2] += [image[:, :30].sum() % 7 / 1000, wrist[:, :30].sum() % 7 / 1000]
        return actions

    def infer(request):
        state = request["observation/state"]
        frames = (request[f"observation/{key}"][:, ::-1] for key in ("image", "wrist_image"))
        return {"actions": decide(state[:3], state[6:], *frames), "server_timing": {}}

    inputs = "eef_position", "gripper_qpos", "image", "wrist_image"
    here = episodes(policy(lambda seen: decide(*seen.values()), inputs), range(2))
    with served(infer, size=96) as client:
        there = episodes(client, range(2), replan=5)
    for first, second in zip(here, there, strict=True):
        assert first.score == second.score
        assert np.array_equal(first.trace.qpos, second.trace.qpos)
    assert "place" in {episode.score.outcome for episode in here}


@pytest.mark.parametrize(
    ("infer", "message"),
    [
        (lambda _: time.sleep(2), "did not answer within timeout_s, 1 s"),
        (lambda _: None, "no connection to the policy server"),
        (lambda _: "Traceback: out of memory", "failed:\nTraceback: out of memory"),
        (lambda _: b"\xc1", "unreadable message"),
        (lambda _: {"action": 1}, 'without "actions"'),
        (
            lambda _: {"actions": np.zeros((10, 32))},
            r"\(n, 7\) with n ≥ 5, and gave shape \(10, 32\)",
        ),
        (lambda _: {"actions": np.zeros((4, 7))}, r"gave shape \(4, 7\)"),
        (lambda _: {"actions": np.zeros((1, 10, 7))}, r"gave shape \(1, 10, 7\)"),
        (lambda _: {"actions": "none"}, "and gave 'none'"),
        (lambda _: {"actions": np.full((5, 7), np.nan)}, "not finite"),
    ],
)
def test_a_faulty_server_fails_with_the_reason(infer, message):
    blank = np.zeros((32, 32, 3), np.uint8)
    readings = {"image": blank, "wrist_image": blank, "instruction": ""}
    senses = {name: lambda name=name: readings.get(name, np.ones(4)) for name in NEEDS}
    with pytest.raises(ViewshiftError, match=message), served(infer, timeout_s=1) as client:
        ExternalPolicy(client, "mine", 5, 0, {}, TABLETOP).act(senses)


def test_a_server_that_is_down_fails_with_the_reason():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        entry = External(server=f"127.0.0.1:{unused.getsockname()[1]}", version=1, timeout_s=1)
        with pytest.raises(ViewshiftError, match="no connection.*refused"), served_policy(entry):
            pass


def test_targets_of_any_number_and_a_grasp_anywhere_on_the_rim(episodes, sim):
    start = np.array(sim.description.stored_starts[0])
    grasp, up = (
        np.array([*start[sim.objects.place_of(BOWL)], 0.9234]) + [0, 0.045, 0],
        np.array([0, 0, 0.1]),
    )
    plans = iter([[[*grasp + up, 0]] * 2 + [[*grasp, 0]], [[*grasp, 1]] * 5])
    [episode] = episodes(
        policy(lambda _: next(plans, [*grasp + up, 1]), output="targets"), steps=120
    )
    assert episode.trace.targets.shape[1:] == (5, 3)
    assert failure(episode.score.outcome, episode.trace, FailureRules(), RIM) == "never_released"
    assert grasp_error_m(episode.trace, RIM) < 0.005


def test_a_policy_gets_its_declared_inputs_alone(episodes):
    seen = []
    episodes(
        policy(lambda given: seen.append(given) or np.zeros(7), ["keypoint", "instruction"]),
        steps=1,
    )
    assert [list(given) for given in seen] == [["keypoint", "instruction"]]
    for name in "bowl_position", "agentview_image":
        with pytest.raises(ViewshiftError, match=f'unknown input "{name}". Valid: eef_position'):
            episodes(policy(print, [name]))


@pytest.mark.parametrize(
    ("output", "row", "message"),
    [("actions", [50] * 7, "from −1 to 1"), ("targets", [-63, 157, 923, 0], "in metres")],
)
def test_an_answer_in_other_units_is_refused(episodes, output, row, message):
    with pytest.raises(ViewshiftError, match=message):
        episodes(policy(lambda _: row, output=output))


def test_answers_that_are_mostly_out_of_range_raise_a_doubt():
    def doubt(output, row):
        runner = ExternalPolicy(policy(lambda _: row, [], output), "mine", None, 0, {}, TABLETOP)
        runner.act({})
        return runner.doubt()

    assert "100% of the actions of mine were clipped" in doubt("actions", [5] * 7)
    assert "below the work surface" in doubt("targets", [0.01, 0, 0, 0])
    assert doubt("actions", [1] * 7) is doubt("targets", [0, 0, 1, 0]) is None


@pytest.mark.parametrize("model", ["same", "another"])
def test_a_server_that_restarts_is_waited_for(workspace, tmp_path, model):
    requests, servers = [], []

    def handle(connection):
        connection.send(msgpack.packb({"model": model if requests else "same"}))
        for message in connection:
            requests.append(message)
            if len(requests) == 2:
                threading.Timer(1, start, [port]).start()
                threading.Thread(target=servers[0].shutdown).start()
                time.sleep(0.2)
                return
            connection.send(msgpack.packb({"actions": [[0.5] * 7] * 5}))

    def start(port):
        servers.append(serve(handle, "127.0.0.1", port))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        return servers[-1].socket.getsockname()[1]

    port, trial = start(0), Trial(rollout=Rollout(max_steps=15), render=Render(resolution=96))
    scenes = workspace.build("scenes/fixed/physics.mjb"), workspace.results / "scenes/task.xml"
    with served_policy(External(server=f"127.0.0.1:{port}", version=1, timeout_s=20)) as client:
        evaluator = Evaluator(ExternalPolicy(client, "mine", 5, 0, {}, TABLETOP), *scenes, trial)
        with (
            pytest.raises(ViewshiftError, match="other meta") if model != "same" else nullcontext()
        ):
            evaluator.record(tmp_path / "all.npz", [Pose()], {"settings": {"trial": {}}})
    servers[1].shutdown()
    # The second try of the episode begins as the first did, and asks three times in its 15 steps.
    assert (
        requests[2:4] == requests[:2] and len(requests) == 5
        if model == "same"
        else len(requests) == 2
    )


def test_a_random_policy_repeats_its_episode_after_others(episodes):
    dice = policy(lambda _: np.random.normal(size=7))
    [alone], [_, after] = episodes(dice, [1], steps=5), episodes(dice, [0, 1], steps=5)
    [reseeded] = episodes(dice, [1], steps=5, seed=1)
    assert np.array_equal(alone.trace.qpos, after.trace.qpos)
    assert not np.array_equal(alone.trace.qpos, reseeded.trace.qpos)
