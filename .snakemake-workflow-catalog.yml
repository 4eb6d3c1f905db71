usage:
  mandatory-flags:
    desc: Install this repository with pip first, since the Snakefile imports its package.
    flags: --cores 8
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
