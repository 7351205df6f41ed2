"""Runs the command as `python -m perceptron_net`."""

from perceptron_net.cli.main import main

if __name__ == "__main__":
    main(prog_name="pnet")
