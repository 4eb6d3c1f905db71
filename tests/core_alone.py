"""What must work where only the core is installed. .ci/core runs this, with no pytest."""

import os
import pickle
import subprocess
import sys
import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium.utils.env_checker import check_env

import viewshift
from viewshift.libero import OffScreenRenderEnv, benchmark

if __name__ == "__main__":
    assert not any(map(find_spec, ["torch", "libero", "robosuite", "snakemake", "pandas", "cv2"]))
    make = partial(viewshift.make, "libero_goal/3", resolution=32, depth=True, segmentation=True)
    check_env(env := make())
    env.reset(seed=0, options={"start": 1, "camera": {"theta_deg": 10}})
    copy = pickle.loads(pickle.dumps(env))
    np.testing.assert_equal(copy.step(np.ones(7)), env.step(np.ones(7)))
    wrapped = viewshift.FollowTargets(viewshift.Nudge(make(cameras=()), 0.02))
    wrapped.reset(seed=0)
    assert abs(wrapped.step([-0.1, 0, 1.1, 1])[0]["eef_position"][2] - 1.1) < 0.01
    envs = gymnasium.vector.AsyncVectorEnv([make] * 2)
    envs.reset(seed=0)
    assert envs.step(np.ones((2, 7)))[0]["image"].std() > 10
    envs.close()

    suite = benchmark.get_benchmark_dict()["libero_goal"]()
    lens = {"width": 64, "height": 48, "fx": 60, "fy": 60, "cx": 30, "cy": 25, "k1": -0.1}
    theirs = OffScreenRenderEnv(bddl_file_name=suite.get_task_bddl_file_path(3), camera=lens)
    assert theirs.set_init_state(suite.get_task_init_states(3)[0])["agentview_image"].std() > 10

    with tempfile.TemporaryDirectory() as empty:
        for words, advice in (
            (["compile", "libero_goal/3"], "extra `compile`"),
            (["doctor"], "[study]"),
            (["eval", "a.py:A"], "[eval]"),
        ):
            command = [Path(sys.executable).with_name("viewshift"), *words]
            variables = os.environ | {"XDG_CACHE_HOME": empty}
            assert (
                advice
                in subprocess.run(command, env=variables, capture_output=True, text=True).stderr
            )
    print(
        "core: Python", sys.version[:4], "NumPy", np.__version__, "Gymnasium", gymnasium.__version__
    )
