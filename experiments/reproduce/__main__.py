from experiments.config.cli import run_command
from experiments.reproduce.command import main

if __name__ == "__main__":
    run_command(main)
