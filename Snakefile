include: "workflow/Snakefile"
include: "workflow/rules/paper.smk"


# An included file's default target is forgotten.
workflow.default_target = "all"
