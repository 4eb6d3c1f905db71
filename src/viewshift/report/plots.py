"""How each figure of a table is drawn, by its name in `settings.PLOTS`."""

from viewshift.report import curves, maps

DRAW = {
    draw.__name__: draw
    for draw in (
        maps.heatmaps,
        maps.polar,
        curves.calibration,
        curves.cameras,
        curves.failures,
        curves.theta,
        curves.training,
        curves.validation_loss,
    )
}
