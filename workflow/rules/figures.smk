rule plot_results:
    """Draw one figure of a table."""
    input:
        reads("plot_results"),
    output:
        **writes("plot_results", "Figures", of="{table}", figure="{plot}"),
    log:
        GRAPH.log("plot_results"),
    benchmark:
        GRAPH.timing("plot_results")
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        launch=launcher("plot_results"),
    shell:
        SCRIPT


rule draw_picture:
    """Draw a figure that shows the scene, at 448 px."""
    input:
        reads("draw_picture"),
    output:
        **writes("draw_picture", "Figures", of="scene", figure="{picture}"),
    log:
        GRAPH.log("draw_picture"),
    benchmark:
        GRAPH.timing("draw_picture")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        launch=launcher("draw_picture"),
    shell:
        SCRIPT


rule film_expert:
    """Film one demo."""
    input:
        reads("film_expert"),
    output:
        **writes("film_expert", "Videos", video="expert"),
    log:
        GRAPH.log("film_expert"),
    benchmark:
        GRAPH.timing("film_expert")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        launch=launcher("film_expert"),
    shell:
        SCRIPT


rule film_episode:
    """Replay a recorded episode, with the predicted targets drawn in."""
    input:
        reads("film_episode"),
    output:
        **writes("film_episode", "Videos", video=paths.EPISODE),
    log:
        GRAPH.log("film_episode"),
    benchmark:
        GRAPH.timing("film_episode")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        launch=launcher("film_episode"),
    shell:
        SCRIPT


rule film_failures:
    """Replay some of a model's failures on a grid, each named by its camera and its cause."""
    input:
        reads("film_failures"),
    output:
        **writes("film_failures"),
    log:
        GRAPH.log("film_failures"),
    benchmark:
        GRAPH.timing("film_failures")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(10 + STUDY.failure_videos),
    params:
        launch=launcher("film_failures"),
    shell:
        SCRIPT
