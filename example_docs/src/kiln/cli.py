import argparse


def make_parser():
    parser = argparse.ArgumentParser(prog="kiln")
    parser.add_argument("-j", "--jobs", type=int, default=4, help="How many pages to render at once.")
    parser.add_argument("-w", "--watch", action="store_true", help="Build again whenever a file changes.")
    output = parser.add_argument_group("Output")
    output.add_argument("--color", choices=["auto", "always", "never"], default="auto", help="When to use colour.")
    output.add_argument("--log-file", help="Write the log here, as well as to the terminal.")
    return parser
