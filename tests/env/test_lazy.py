import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest

import viewshift

MOVE = [0.8, 0.8, -0.8, 0, 0, 0.5, 1]


def make(detail="fast"):
    return viewshift.make("libero_goal/7", resolution=48, depth=True, detail=detail)


def episode(env):
    yield env.reset(seed=0, options={"camera": {}})[0]
    for step in range(4):
        env.move_camera({"dx_m": step / 20})
        yield env.step(MOVE)[0]
    # This moves the fixtures.
    yield env.reset(seed=1)[0]


@pytest.mark.parametrize("detail", ["fast", "stock"])
def test_a_frame_that_is_read_late_shows_its_own_step(detail):
    env = make(detail)
    at_once, late = list(map(dict, episode(env))), list(episode(env))
    env.close()
    np.testing.assert_equal(list(map(dict, late[::-1])), at_once[::-1])
    assert len({seen["wrist_image"].tobytes() for seen in late}) == len(late)


def test_a_stored_observation_loads_without_viewshift():
    assert b"viewshift" not in pickle.dumps(make().reset(seed=0)[0])


def test_threads_can_read_frames():
    env = make()
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(dict, episode(env)))
    np.testing.assert_equal(threaded, list(map(dict, episode(env))))


def test_only_what_is_read_is_drawn_and_only_once():
    env = make()
    renderer = env.sensors.renderer = mock.Mock(wraps=env.sensors.renderer)
    env.reset(seed=0)
    seen = viewshift.FollowTargets(env).step([0, 0, 1.1, 1])[0]
    assert "image" in seen and len(seen) == len(list(seen)) == 11 and seen["eef_position"].any()
    assert not renderer.method_calls
    assert seen["image"] is seen["image"] and len(renderer.method_calls) == 1


@pytest.mark.parametrize(
    "read",
    [
        lambda seen: {**seen},
        lambda seen: {} | seen,
        lambda seen: seen | {},
        lambda seen: seen.copy(),
        lambda seen: (lambda **named: named)(**seen),
        lambda seen: dict(seen.items()),
        lambda seen: dict(zip(seen, seen.values(), strict=True)),
        lambda seen: {"image": seen.get("image")},
        lambda seen: {"image": seen.pop("image")},
        lambda seen: {"image": seen.setdefault("image")},
        lambda seen: pickle.loads(pickle.dumps(seen)),
        copy.copy,
        copy.deepcopy,
    ],
)
def test_every_way_to_read_a_dict_gives_arrays(read):
    assert type(dict.__getitem__(read(make().reset(seed=0)[0]), "image")) is np.ndarray
