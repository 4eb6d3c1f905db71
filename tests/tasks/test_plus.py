import numpy as np
from scipy.spatial.transform import Rotation

import viewshift
from viewshift.geometry.grid import Grid
from viewshift.tasks.plus import cells_on, plus_cameras

CENTRE = np.array([0, 0, 0.8])


def test_each_camera_is_where_libero_plus_puts_it():
    counts = {}
    for task in viewshift.list_tasks():
        stock = task.arena.camera
        counts[task.suite] = counts.get(task.suite, 0) + len(plus_cameras(task))
        for pose in plus_cameras(task).values():
            swing = Rotation.from_euler("yz", [-pose.elevation_deg, pose.azimuth_deg], degrees=True)
            turn = Rotation.from_euler("zy", [pose.pan_deg, -pose.pitch_deg], degrees=True)
            camera = pose.camera(task.arena)
            position = CENTRE + pose.distance_scale * swing.apply(stock.position - CENTRE)
            np.testing.assert_allclose(camera.position, position, atol=1e-9)
            np.testing.assert_allclose(
                camera.axes, (turn * swing).as_matrix() @ stock.axes, atol=1e-9
            )
    assert list(counts.values()) == [376, 396, 408, 419, 0]


def test_ids_name_their_cameras_and_a_few_are_spread_over_a_tasks_list():
    task = viewshift.TaskId("libero_spatial", 0)
    assert plus_cameras(task)[609] == viewshift.Pose(pan_deg=2, pitch_deg=-8)
    every, few = (cells_on(Grid(libero_plus=count), task) for count in ("all", 4))
    assert len(every) == len(plus_cameras(task)) and len(few) == 4 and few.keys() < every.keys()
    assert len({name[:3] for name in few}) > 1
