"""One case, both sides, on one core. Prints `[our seconds, the peer's seconds]`."""

import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import torch

import side_by_side as both
import viewshift
from peers import StockLoop, plain_training, two_camera_loop
from viewshift.common.arrays import FloatArray
from viewshift.common.plugins import load
from viewshift.data.cache import Cache
from viewshift.data.demos import Demo, read_demos, record_demos
from viewshift.data.frames import Lesson, render_cache, samples
from viewshift.data.settings import Augmentation, Expert, Frames
from viewshift.env.environment import LiberoEnv
from viewshift.env.inputs import STATE
from viewshift.env.servo import servo
from viewshift.env.settings import Layout, Servo
from viewshift.env.starts import Start
from viewshift.evaluate.cells import Evaluator
from viewshift.evaluate.episode import run_episode
from viewshift.evaluate.external import ExternalPolicy
from viewshift.evaluate.plans import Chunk
from viewshift.evaluate.runner import GraphPolicy
from viewshift.evaluate.sensors import sensors
from viewshift.evaluate.settings import Rollout, Trial
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.pose import Pose
from viewshift.jobs.job import Job
from viewshift.jobs.ledger import Ledger
from viewshift.jobs.shelf import Slot
from viewshift.policy.batches import Batches
from viewshift.policy.export import load_policy
from viewshift.policy.settings import Training
from viewshift.policy.trainer import Trainer
from viewshift.render.choice import open_renderer
from viewshift.render.settings import Render
from viewshift.tasks.scene import Scene
from viewshift.tasks.stock import StockTask

CASE, RESULTS = sys.argv[1], Path(sys.argv[2])
POLICY = RESULTS / "policies/crop/seed0/policy.onnx"
PHYSICS = RESULTS / "scenes/fixed/physics.mjb"
CACHE = Cache(RESULTS / "caches/fixed/translation_vp/train.h5")
RENDER, SOURCE = Render(**CACHE.manifest["about"]["render"]), RESULTS / "scenes/task.xml"
DEMO = read_demos(RESULTS / "demos/fixed/train-5.h5")[0]
TASKS = viewshift.list_tasks("libero_spatial/0", "libero_object/0", "libero_goal/0", "libero_10/0")
Times = tuple[float, float]


def seconds(work: Callable[[], object], repeats: int) -> float:
    """Return the median time of `work`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def demo_chunks(demo: Demo) -> Iterator[Chunk]:
    """Yield a demo's targets. Both sides query the policy but follow these, to the same success."""
    rows = samples(demo, Frames())
    chunks = list(map(Chunk, rows["targets"][::4], rows["close"][::4]))
    return itertools.chain(chunks, itertools.repeat(chunks[-1]))


def episode(careful: bool = False) -> Times:
    policy = GraphPolicy(POLICY, RENDER)
    evaluator = Evaluator(policy, PHYSICS, SOURCE, Trial(render=RENDER))

    def ours() -> int:
        chunks, senses = demo_chunks(DEMO), sensors(evaluator.env, TABLETOP.camera)
        evaluator.env.reset(options={"start": Start(DEMO.start)})
        score, trace = run_episode(
            evaluator.env, lambda: policy.act(senses) and next(chunks), Rollout()
        )
        assert score.outcome == "place"
        return len(trace.qpos) - 1

    steps = ours()
    our_time = seconds(ours, 5)
    loop = StockLoop(RESULTS, careful)

    def actions() -> Iterator:
        for chunk in demo_chunks(DEMO):
            loop.query()
            for target, close in zip(chunk.targets, chunk.close, strict=True):
                yield from servo(loop, target, close, Servo())

    def peer() -> None:
        loop.begin(DEMO.start)
        successes = [loop.step(action) for action in itertools.islice(actions(), steps)]
        assert successes[-1]

    loop.begin(DEMO.start, settle_steps=2)  # Compiles robosuite's controller.
    return our_time, seconds(peer, 3 if careful else 1)


def own_policy(careful: bool = False) -> Times:
    """An episode of a 7-d policy that looks through both cameras at 256 px, every 5 steps."""
    example = Path(__file__).resolve().parents[1] / "examples/policy"
    policy = load(f"{example}/waypoints.py:Waypoints")(example / "waypoints.json")
    policy.inputs = [*policy.inputs, "image", "wrist_image"]
    trial = Trial(starts="libero", rollout=Rollout(release_steps=0), render=Render(resolution=256))
    evaluator = Evaluator(
        ExternalPolicy(policy, "example", None, 0, {}, TABLETOP), PHYSICS, SOURCE, trial
    )
    steps = evaluator.run(Pose(), 0).score.steps
    our_time = seconds(lambda: evaluator.run(Pose(), 0), 5)
    loop = two_camera_loop(policy, careful)
    next(loop)
    return our_time, seconds(lambda: next(loop) == steps or sys.exit("the episodes differ"), 1)


def step() -> Times:
    env, loop = LiberoEnv(Scene.load(PHYSICS), observations=STATE), StockLoop(RESULTS, careful=True)

    def replay(reset: Callable[[], None], take: Callable) -> float:
        reset()
        return seconds(lambda: [take(action) for action in DEMO.actions], 1) / len(DEMO.actions)

    sides = (
        (partial(env.reset, options={"start": Start(DEMO.start)}), env.step),
        (partial(loop.begin, DEMO.start), loop.step),
    )
    ours, peer = zip(*[[replay(*side) for side in sides] for _ in range(5)], strict=True)
    return statistics.median(ours), statistics.median(peer)


def frames() -> Times:
    """Both cameras at 256 px, at every fifth step of a trajectory in each of TASKS."""
    ours, peer = [], []
    for env, stock, actions in both_environments():
        unread = [env.step(action)[0] for action in actions][::5]
        while unread:  # Neither side keeps its frames.
            ours.append(seconds(partial(dict, unread.pop(0)), 1))
        for step, action in enumerate(actions):
            both.set_looking(stock, False)
            stock.step(action)
            both.set_looking(stock, True)
            for name in both.STOCK_CAMERAS * (step % 5 == 0):
                peer.append(2 * seconds(partial(stock.sim.render, 256, 256, camera_name=name), 1))
    return statistics.mean(ours), statistics.mean(peer)


def env_step() -> Times:
    """A step whose two frames are read, over the same trajectories."""
    ours, peer = [], []
    for env, stock, actions in both_environments():
        ours += [seconds(lambda: dict(env.step(action)[0]), 1) for action in actions]  # noqa: B023
        peer += [seconds(partial(stock.step, action), 1) for action in actions]
    return statistics.mean(ours), statistics.mean(peer)


def both_environments() -> Iterator[tuple[LiberoEnv, Any, list[FloatArray]]]:
    """Yield ours and LIBERO's for each of TASKS, at the same start, with 100 actions to take."""
    for task in TASKS:
        env, reference = viewshift.make(task), StockTask(task)
        actions, stock = both.rummage(env), reference.make_env(256, both.STOCK_CAMERAS)
        both.begin_stock(stock, reference.stored_starts[both.START])
        dict(env.reset(seed=both.SEED, options={"start": both.START})[0])
        yield env, stock, actions
        stock.close()


def startup() -> Times:
    here = Path(__file__).resolve().parent
    trial = Trial(rollout=Rollout(max_steps=1), layout=Layout(settle_steps=0), render=RENDER)
    files = {"policy": POLICY, "physics": PHYSICS, "source": SOURCE}
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch)
        job = Job(
            script=here.parent / "workflow/scripts/roll_out.py",
            slot=Slot(results, {"recording": results / "cell.npz"}, "benchmark"),
            order=results / "order.json",
            inputs={},
            settings={"poses": [{}], "trial": trial},
            untracked=files,
            always=True,
        )
        Ledger(results, True, lambda _: False, None).order(job)
        launch = partial(subprocess.run, check=True)
        ours = partial(launch, [sys.executable, "-m", "viewshift.jobs.launch", job.order])
        peer = partial(launch, [sys.executable, here / "peers.py", RESULTS])
        return seconds(ours, 7), seconds(peer, 3)


def train(precision: str = "auto") -> Times:
    gpu, crop = torch.cuda.is_available(), Augmentation(shift_px=80)
    steps = 100 if gpu else 12 if RENDER.resolution < 200 else 1
    training = Training(steps=10**4, threads=8 if gpu else 1, precision=precision)
    policies = [load_policy(POLICY.with_name("weights.safetensors"), 1)[0] for _ in range(2)]
    peer = plain_training(policies[1], CACHE, crop, workers=training.threads if gpu else 0)

    def per_sample(losses: Iterator[torch.Tensor]) -> float:
        next(losses).item()
        # Reading the last loss waits for the device.
        work = lambda: list(itertools.islice(losses, steps))[-1].item()  # noqa: E731
        return seconds(work, 3) / (steps * training.batch_size)

    peer_time = per_sample(peer)
    # Our trainer tunes the allocator for the whole process, so the peer has gone first.
    trainer = Trainer(policies[0], training, 0, torch.device("cuda" if gpu else "cpu"))
    return per_sample(trainer.run(Batches(CACHE, {0.0: crop}, training, 0))), peer_time


def demos() -> Times:
    count, env = 2, LiberoEnv(Scene.load(PHYSICS))
    renderer = open_renderer(SOURCE, env.sim.scene, RENDER.resolution)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "demos.h5")

        def ours() -> None:
            record_demos(path, env, Layout(), Expert(), "train", count, {})
            lessons = [Lesson(read_demos(path), env.sim.scene, lambda: renderer)]
            settings = [TABLETOP.camera], RENDER.resolution, 1, False, Frames()
            render_cache(path.with_stem("cache"), lessons, *settings, {}, {})

        our_time = seconds(ours, 3)
        loop = StockLoop(RESULTS)

        def peer() -> None:
            with h5py.File(path.with_stem("peer"), "w") as file:
                for number, demo in enumerate(read_demos(path)):
                    loop.begin(demo.start)
                    frames = []
                    for action in demo.actions:
                        frames.append(loop.observation["agentview_image"][::-1])
                        loop.step(action)
                    file[str(number)] = frames[::3]

        loop.begin(DEMO.start, settle_steps=2)
        return our_time / count, seconds(peer, 1) / count


if __name__ == "__main__":
    if hasattr(os, "sched_setaffinity") and not (
        CASE.startswith("train") and torch.cuda.is_available()
    ):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    cases = {"episode_careful": partial(episode, careful=True), "episode": episode, "step": step}
    cases |= {"startup": startup, "train": train, "demos": demos}
    cases |= {"own_policy": own_policy, "own_policy_careful": partial(own_policy, careful=True)}
    cases |= {"frames": frames, "env_step": env_step, "train_fp32": partial(train, "fp32")}
    print(json.dumps(cases[CASE.removesuffix("_full")]()))
