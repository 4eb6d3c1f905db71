from functools import partial

from viewshift.data.frames import Lesson, render_cache
from viewshift.data.settings import Frames
from viewshift.geometry.arena import TABLETOP
from viewshift.geometry.pose import Pose
from viewshift.render.choice import open_renderer


def test_a_cache_is_the_same_file_whatever_the_threads(demos, sim, spatial, tmp_path):
    opener = partial(open_renderer, *spatial, 32)
    lessons = [Lesson(some, sim.scene, opener) for some in (demos[:2], demos[2:])]
    cameras = [TABLETOP.camera, Pose(azimuth_deg=30).camera(TABLETOP)]
    files = {threads: tmp_path / f"{threads}.h5" for threads in (1, 3)}
    for threads, file in files.items():
        render_cache(file, lessons, cameras, 32, 2, True, Frames(), {}, {}, threads)
    assert files[1].read_bytes() == files[3].read_bytes()
