"""Run the command line as `python -m rankmi`."""

from rankmi.cli.main import main

if __name__ == "__main__":
    main()
