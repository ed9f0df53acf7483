from experiments.bench.command import main
from experiments.config.cli import run_command

if __name__ == "__main__":
    run_command(main)
