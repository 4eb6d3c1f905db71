rule plot_results:
    """Draw one figure of a table."""
    input:
        reads("plot_results"),
    output:
        **writes("plot_results", "Figures", of="{table}", figure="{plot}"),
    log:
        f"{OUT}/logs/plot_results/{{table}}/{{plot}}.log",
    benchmark:
        f"{OUT}/timings/plot_results/{{table}}/{{plot}}.tsv"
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
    """Draw a figure that shows the scene, at 448 px and stock detail."""
    input:
        reads("draw_picture"),
    output:
        **writes("draw_picture", "Figures", of="scene", figure="{picture}"),
    log:
        f"{OUT}/logs/draw_picture/{{picture}}.log",
    benchmark:
        f"{OUT}/timings/draw_picture/{{picture}}.tsv"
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
        f"{OUT}/logs/film_expert.log",
    benchmark:
        f"{OUT}/timings/film_expert.tsv"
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
        f"{OUT}/logs/film_episode/{paths.EPISODE}.log",
    benchmark:
        f"{OUT}/timings/film_episode/{paths.EPISODE}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        launch=launcher("film_episode"),
    shell:
        SCRIPT
