"""Scripted policies, each wrong in one known way, run through the real simulator."""

import itertools

import numpy as np
import pytest

from spatial import BOWL, PLATE, placed
from viewshift.data.frames import samples
from viewshift.data.settings import Frames
from viewshift.env.starts import Start
from viewshift.evaluate.episode import run_episode
from viewshift.evaluate.failures import failure, grasp_error_m
from viewshift.evaluate.plans import Chunk
from viewshift.evaluate.settings import FailureRules, Rollout

RIM, UP, AWAY = np.array([[0, -0.045, 0.025], [0, 0, 0.1], [0, -0.09, 0]])


def follow(env, legs, **rollout):
    """Run an episode that visits (target, close) legs, one a query, and then stays at the last."""
    chunks = [Chunk(np.array([target]), np.array([close])) for target, close in legs]
    queries = itertools.chain(chunks, itertools.repeat(chunks[-1]))
    return run_episode(env, lambda: next(queries), Rollout(**{"max_steps": 220} | rollout))


@pytest.fixture
def rim_and_plate(env, sim):
    env.reset(options={"start": Start(sim.rest_qpos)})
    return sim.objects.position(BOWL) + RIM, sim.objects.position(PLATE) + RIM


def pick(at):
    return [(at + UP, False)] * 2 + [(at, False)] + [(at, True)] * 5 + [(at + UP, True)]


def test_replaying_a_demo_through_the_servo_places_the_bowl(env, demos):
    for demo in demos:
        rows = samples(demo, Frames())
        env.reset(options={"start": Start(demo.start)})
        score, trace = follow(
            env, zip(rows["targets"][:, 0], rows["close"][:, 0], strict=True), max_steps=600
        )
        assert (score.outcome, score.released) == ("place", True)
        assert failure(score.outcome, trace, FailureRules()) == ""
        assert grasp_error_m(trace) < 0.01


def test_success_latches_and_an_unopened_gripper_is_recorded(env, sim, rim_and_plate):
    rim, plate = rim_and_plate
    score, trace = follow(env, [*pick(rim), (plate + UP, True), (plate, True), (plate + UP, True)])
    assert (score.outcome, score.released) == ("place", False)
    assert len(trace.qpos) - 1 == score.steps + 40
    assert not placed(sim)


@pytest.mark.parametrize(
    ("outcome", "mode", "legs"),
    [
        ("miss", "never_closed", lambda rim: [(rim + UP, False)]),
        ("miss", "wrong_target", lambda rim: pick(rim + AWAY)),
        ("miss", "drift", lambda rim: [(rim + UP, False)] * 2 + pick(rim + AWAY)),
        ("miss", "closed_early", lambda rim: pick(rim + UP / 2)),
        ("miss", "slipped", lambda rim: pick(rim)[:4] + [(rim + UP, False)]),
        ("grasp", "never_released", pick),
        (
            "grasp",
            "misplaced",
            lambda rim: (
                pick(rim) + [(rim + AWAY + UP, True), (rim + AWAY, True), (rim + AWAY, False)]
            ),
        ),
    ],
)
def test_each_fault_gets_its_name(env, sim, rim_and_plate, outcome, mode, legs):
    score, trace = follow(env, legs(rim_and_plate[0]))
    assert (score.outcome, score.released, score.steps) == (outcome, False, 220)
    assert failure(score.outcome, trace, FailureRules()) == mode


def test_a_bowl_pulled_from_the_closed_gripper_is_dropped(env, sim, rim_and_plate):
    legs, bowl = iter(pick(rim_and_plate[0])), sim.model.body(BOWL).id

    def query():
        target, close = next(legs, (None, True))
        if target is None:
            sim.data.xfrc_applied[bowl, 2] = -40 * (sim.objects.position(BOWL)[2] > 0.93)
            target = rim_and_plate[0] + UP
        return Chunk(np.array([target]), np.array([close]))

    score, trace = run_episode(env, query, Rollout(max_steps=150))
    assert failure(score.outcome, trace, FailureRules()) == "dropped"


def test_grasp_error_is_the_distance_from_the_rim(env, sim, rim_and_plate):
    assert grasp_error_m(follow(env, pick(rim_and_plate[0] + AWAY))[1]) == pytest.approx(
        0.09, abs=1e-3
    )


@pytest.mark.parametrize(
    ("settings", "closing"),
    [
        ({}, [0] * 6 + [1] * 3),
        ({"gripper": "first"}, [0] * 9),
        ({"gripper": "last"}, [1] * 9),
        ({"skip_reached": True}, [1] * 9),
        ({"skip_reached": True, "gripper": "first"}, [0] * 9),
    ],
)
def test_which_commands_of_a_chunk_act(env, sim, rim_and_plate, settings, closing):
    chunk = Chunk(np.tile(sim.eef_position, (3, 1)), np.array([False, False, True]))
    _, trace = run_episode(env, lambda: chunk, Rollout(max_steps=9, **settings))
    assert trace.closing[1:].tolist() == closing


def test_a_target_that_is_skipped_never_closes_the_gripper(env, sim, rim_and_plate):
    chunk = Chunk(sim.eef_position + [0 * UP, -UP, -UP], np.array([True, False, True]))
    _, trace = run_episode(env, lambda: chunk, Rollout(max_steps=5, skip_reached=True))
    assert not trace.closing.any()


def test_a_bowl_in_the_air_is_not_a_grasp_unless_held(env, sim):
    env.reset()
    sim.reset(sim.rest_qpos)
    sim.data.qvel[sim.model.body(BOWL).dofadr[0] + 2] = 1.0
    score, trace = follow(env, [(sim.eef_position, False)], max_steps=20)
    assert np.ptp(trace.object_position[:, 2]) > 0.03
    assert score.outcome == "miss"
