# Our replication report. Only a checkout has paper/, so only its Snakefile includes this.

import sys

sys.path.append(str(PROJECT / "paper"))

from replication.graph import ReportGraph

GRAPH = ReportGraph(STUDY)


rule records:
    """Run the whole measured study, and put each file under paper/data as it is finished."""
    input:
        built(ReportGraph.kept),


rule keep_records:
    """Copy one episodes file to paper/data. No rule may own the copy, or the report would remake it."""
    input:
        reads("keep_records"),
    output:
        **writes("keep_records"),
    log:
        GRAPH.log("keep_records"),
    priority: 2
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=launcher("keep_records"),
    shell:
        SCRIPT


rule write_report:
    """Test the claims, and typeset the report with its numbers, tables and plots."""
    input:
        reads("write_report"),
    output:
        **writes("write_report"),
    log:
        GRAPH.log("write_report"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        launch=launcher("write_report"),
    shell:
        SCRIPT
