rule plot_results:
    """Draw one figure of a table."""
    input:
        episodes=lambda w: episodes_of(w.table),
    output:
        pdf=f"{OUT}/figures/{{table}}/{{plot}}.pdf",
        png=report(
            f"{OUT}/figures/{{table}}/{{plot}}.png",
            category="Figures",
            labels={"of": "{table}", "figure": "{plot}"},
        ),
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
        **job(
            "plot_results",
            lambda w: dict(
                subject=arguments.subject(STUDY, w.table, caption=False),
                plot=w.plot,
                look=STUDY.style,
            ),
        ),
    shell:
        SCRIPT


rule draw_picture:
    """Draw a figure that shows the scene, at 448 px and stock detail."""
    input:
        **picture_inputs(),
    output:
        pdf=f"{OUT}/figures/{{picture}}.pdf",
        png=report(
            f"{OUT}/figures/{{picture}}.png",
            category="Figures",
            labels={"of": "scene", "figure": "{picture}"},
        ),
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
        **job("draw_picture", lambda w: arguments.picture(STUDY, w.picture)),
    shell:
        SCRIPT


rule film_expert:
    """Film one demo."""
    input:
        **picture_inputs(),
    output:
        video=f"{OUT}/videos/expert.webm",
        _page=report(f"{OUT}/videos/expert.html", category="Videos", labels={"video": "expert"}),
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
        **job("film_expert"),
    shell:
        SCRIPT


rule film_episode:
    """Replay a recorded episode, with the predicted targets drawn in."""
    input:
        unpack(video_inputs),
    output:
        video=f"{OUT}/videos/{EPISODE}.webm",
        _page=report(f"{OUT}/videos/{EPISODE}.html", category="Videos", labels={"video": EPISODE}),
    log:
        f"{OUT}/logs/film_episode/{EPISODE}.log",
    benchmark:
        f"{OUT}/timings/film_episode/{EPISODE}.tsv"
    conda:
        ENVIRONMENT
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        **job("film_episode", lambda w: arguments.video(STUDY, w.grid, w.cell, int(w.episode))),
    shell:
        SCRIPT
