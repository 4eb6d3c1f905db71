include: "workflow/Snakefile"
include: "paper/rules.smk"


# An included file's default target is forgotten.
workflow.default_target = "all"
