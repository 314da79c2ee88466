# Loaded into every Python process of a check. In a copy of the project it keeps an editable install from leading back
# to the user's own files. It also notes which lines of the changed files ran.
import os
import sys


def _relocate(origins, copy):
    def moved(path):
        for origin in origins:
            rest = os.path.realpath(path)[len(origin):]
            is_inside = (os.path.realpath(path) + os.sep).startswith(origin + os.sep)
            if is_inside and not is_installed(origin + rest):
                return copy + rest
        return path

    def is_installed(path):
        # An environment or an interpreter may lie in the project.
        prefixes = {os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)} - set(origins)
        inner = [prefix for prefix in prefixes if any(prefix.startswith(origin + os.sep) for origin in origins)]
        return "site-packages" in path or any((path + os.sep).startswith(prefix + os.sep) for prefix in inner + [copy])

    class Relocated:
        """Stands in front of a finder that an editable install added."""

        def __init__(self, finder):
            self.finder = finder

        def __getattr__(self, name):
            return getattr(self.finder, name)

        def find_spec(self, name, path=None, target=None):
            spec = self.finder.find_spec(name, path, target)
            if spec is None or not spec.has_location or moved(spec.origin) == spec.origin:
                return spec
            from importlib.util import spec_from_file_location

            return spec_from_file_location(name, moved(spec.origin)) if os.path.exists(moved(spec.origin)) else None

    sys.path[:] = [moved(entry) if os.path.isabs(entry) else entry for entry in sys.path]
    for index, finder in enumerate(sys.meta_path):
        if "editable" in str(getattr(finder, "__module__", "")):
            sys.meta_path[index] = Relocated(finder)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            for folders in getattr(module, "NAMESPACES", {}).values():
                folders[:] = map(moved, folders)


def _watch_lines(folder):
    import atexit
    import json

    with open(os.path.join(folder, "wanted.json"), encoding="utf-8") as source:
        ran = {path: set() for path in json.load(source) if path.endswith(".py")}
    monitoring = getattr(sys, "monitoring", None)
    tool = 4
    if not ran or not monitoring or monitoring.get_tool(tool):
        return
    real_paths = {}
    # Taken now, since tests replace them.
    open_file, write, close = os.open, os.write, os.close
    log = os.path.join(folder, "python.ran")

    def note(path, line):
        try:
            file = open_file(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0))
        except OSError:
            return  # The report at exit has the line too.
        write(file, ("%d %s\n" % (line, path)).encode())
        close(file)

    def on_line(code, line):
        name = code.co_filename
        if name not in real_paths:
            real_paths[name] = os.path.realpath(name)
        if real_paths[name] in ran:
            ran[real_paths[name]].add(line)
            note(real_paths[name], line)
        return monitoring.DISABLE

    def lines_of(code):
        inner = [lines_of(constant) for constant in code.co_consts if hasattr(constant, "co_lines")]
        return {line for _, _, line in code.co_lines() if line}.union(*inner)

    def report():
        unrun = {}
        for path, lines in ran.items():
            try:
                with open(path, "rb") as source:
                    text = source.read()
                # An install that is not editable runs a copy of the file.
                is_copied = not lines and any(os.path.getsize(name) == len(text) for name in real_paths)
                unrun[path] = None if is_copied else sorted(lines_of(compile(text, path, "exec", dont_inherit=True)) - lines)
            except (OSError, SyntaxError, Warning):
                unrun[path] = None
        with open(os.path.join(folder, "%d.lines" % os.getpid()), "w", encoding="utf-8") as target:
            json.dump({"language": "py", "unrun": unrun}, target)

    def on_start(code, _offset):
        # Lines are watched only in the changed files, which keeps all other code at its full speed.
        if os.path.basename(code.co_filename) in names:
            monitoring.set_local_events(tool, code, monitoring.events.LINE)
        return monitoring.DISABLE

    names = {os.path.basename(path) for path in ran}
    monitoring.use_tool_id(tool, "qualien-mcp")
    monitoring.register_callback(tool, monitoring.events.PY_START, on_start)
    monitoring.register_callback(tool, monitoring.events.LINE, on_line)
    monitoring.set_events(tool, monitoring.events.PY_START)
    atexit.register(report)


def _load_the_hidden_one():
    """This file hides the `sitecustomize` of the system or of the project."""
    from importlib.machinery import PathFinder

    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    spec = PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


if "QUALIEN_MCP_COPY" in os.environ:
    _relocate(os.environ["QUALIEN_MCP_ORIGINS"].split(os.pathsep), os.environ["QUALIEN_MCP_COPY"])
if "QUALIEN_MCP_LINES" in os.environ:
    _watch_lines(os.environ["QUALIEN_MCP_LINES"])
_load_the_hidden_one()
