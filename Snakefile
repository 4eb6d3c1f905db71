include: "workflow/Snakefile"


# An included file's default target is forgotten.
workflow.default_target = "all"
