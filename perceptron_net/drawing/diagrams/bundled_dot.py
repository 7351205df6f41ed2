"""A stand-in for the `dot` program, on the Graphviz libraries that pygraphviz carries."""

import re
import sys

CANNOT_LOAD = 69


def main() -> None:
    try:
        from pygraphviz import AGraph
    except ImportError as error:
        sys.stderr.write(str(error))
        sys.exit(CANNOT_LOAD)
    engine, format, *options = sys.argv[1:]
    # As dot does, draw each graph in turn. Only a graph's last line is a lone brace.
    for source in re.findall(r"(?ms).*?^}\n", sys.stdin.buffer.read().decode()):
        graph = AGraph(string=source)
        picture = graph.draw(prog=engine[2:], format=format[2:], args=" ".join(options))
        sys.stdout.buffer.write(picture)


if __name__ == "__main__":
    main()
