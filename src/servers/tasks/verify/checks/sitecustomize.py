# Loaded into every Python process of a check. It has the project's modules come from the version that is being checked,
# however the project was installed. It also notes which lines of the changed files, and which assertions of a script, ran.
import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))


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


def _installed_copies(project, origins):
    """The top-level modules that an install without -e copied from the project, each with its folder of sources."""

    def read(*parts):
        try:
            with open(os.path.join(*parts), encoding="utf-8", errors="replace") as source:
                return source.read()
        except OSError:
            return ""

    settings = "".join(read(project, name) for name in ("pyproject.toml", "setup.cfg", "setup.py"))
    if not settings:
        return {}
    import re

    def tidy(name):
        return re.sub(r"[-_.]+", "_", name).lower()

    own = re.search(r"""(?:^\[(?:project|tool\.poetry|metadata)\][^[]*?^|setup\([^)]*?\b)name *= *["']?([\w.-]+)""", settings, re.M)
    # Where settings move a package, they name its folder.
    moves = "".join(re.findall(r"(?:package.dir|where|from|sources?|module-root) *=.*(?:\n[ \t].*)*", settings))
    folders = ["", "src", "lib"] + re.findall(r"[\w/-]+", moves)
    modules = {}
    for site in (entry for entry in sys.path if entry.endswith("-packages") and os.path.isdir(entry)):
        for info in (name for name in os.listdir(site) if name.endswith(".dist-info")):
            url = re.search(r'"file://([^"]*)"', read(site, info, "direct_url.json"))
            if own and tidy(info.split("-")[0]) == tidy(own.group(1)):
                homes = [project]
            else:
                # Another package of the same repository.
                path = os.path.realpath(url.group(1)) + os.sep if url else ""
                homes = [origins[0] + path[len(one) :] for one in origins if path.startswith(one + os.sep) and os.path.isdir(path)]
            if not homes or re.search(r'"editable": *true', read(site, info, "direct_url.json")):
                continue
            files = re.findall(r"^(\w+)(/.*)?\.py,", read(site, info, "RECORD"), re.M)
            found = {}
            for name in {name for name, _ in files if not name.startswith("__editable__")}:
                places = [os.path.join(homes[0], folder, name + end) for folder in folders for end in ("", ".py")]
                places += [os.path.join(homes[0], folder) for folder in re.findall(r"""\b%s["']? *[=:] *["']?([\w/-]+)""" % name, moves)]
                found[name] = next((place for place in places if os.path.isfile(place) or _holds_python(place)), None)
            # Beside modules that have sources, one that has none was generated, or is new.
            modules.update({name: (place, site) for name, place in found.items() if place or not any(found.values())})
    return modules


def _holds_python(folder):
    return any(name.endswith(".py") for _, _, names in os.walk(folder) for name in names)


def _import_sources(modules, origins):
    from importlib.machinery import PathFinder
    from importlib.util import spec_from_file_location

    class Sources:
        @staticmethod
        def find_spec(name, path=None, target=None):
            top, *inner = name.split(".")
            if top not in modules:
                return None
            source, site = modules[top]
            if source is None:
                raise ImportError("%s is installed as a copy, and its sources were not found in the project. Install it with -e." % top)
            if not inner:
                file = source if os.path.isfile(source) else os.path.join(source, "__init__.py")
                if os.path.isfile(file):
                    return spec_from_file_location(name, file)
                # A namespace package may have other parts.
                spec = PathFinder.find_spec(name)
                if spec and spec.submodule_search_locations:
                    spec.submodule_search_locations = [source, *spec.submodule_search_locations]
                return spec
            # What the build compiled or generated is only in the install. What another version has as a source stays out.
            spec = PathFinder.find_spec(name, path)
            built = spec or PathFinder.find_spec(name, [os.path.join(site, top, *inner[:-1])])
            if spec or not built or not built.origin:
                return spec
            rest = os.path.join(os.path.relpath(source, origins[0]), os.path.relpath(built.origin, os.path.join(site, top)))
            return None if any(os.path.exists(os.path.join(one, rest)) for one in origins[1:]) else built

    sys.meta_path.insert(0, Sources)


def _is_stale(modules):
    """Whether an installed copy differs from its sources."""

    def content(path):
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as source:
            return source.read()

    for name, (source, site) in modules.items():
        if source is None or (os.path.isfile(source) and content(source) != content(os.path.join(site, name + ".py"))):
            return True
        copy = os.path.join(site, name)
        files = {os.path.join(folder, one)[len(top) :] for top in (source, copy) for folder, _, names in os.walk(top) for one in names}
        if any(content(source + file) != content(copy + file) for file in files if file.endswith(".py")):
            return True
    return False


def _is_linked(project):
    """Whether an editable install leads to the project."""
    places = [entry for entry in sys.path if os.path.isabs(entry) and "-packages" not in entry]
    for name, module in list(sys.modules.items()):
        if "editable" in name:
            places += getattr(module, "MAPPING", {}).values()
    places = [os.path.realpath(place) + os.sep for place in places if not place.startswith((sys.prefix, sys.base_prefix))]
    return any(place.startswith(os.path.realpath(project) + os.sep) for place in places)


def _follow_children():
    """A Python that is started with -I, -E or an environment of its own would not load this file."""
    import re
    import subprocess

    ours = {name: value for name, value in os.environ.items() if re.match("QUALIEN_MCP_(PROJECT|COPY|ORIGINS|PYTHONS)$", name)}
    execute = subprocess.Popen._execute_child

    def followed(self, args, executable, preexec_fn, close_fds, pass_fds, cwd, env, *rest):
        words = [os.fsdecode(word) for word in (args if isinstance(args, (list, tuple)) else [args])]
        # A package's own commands lie beside the interpreter.
        is_python = words and (re.search(r"\bpython[\d.]*(\.exe)?$", words[0]) or os.path.dirname(words[0]) == os.path.dirname(sys.executable))
        if is_python and isinstance(args, (list, tuple)):
            for at, word in enumerate(words[1:], 1):
                if not word.startswith("-") and words[at - 1] not in ("-X", "-W"):
                    break
                words[at] = re.sub("^-[bBdEIOPqsSuv]+", lambda flags: flags.group().replace("I", "s").replace("E", "B"), word)
            args = words
        if is_python or (words and re.search(r"\b(python[\d.]*|pytest)\b", " ".join(words))):
            given = {os.fsdecode(name): os.fsdecode(value) for name, value in (os.environ if env is None else env).items()}
            path = [_HERE] + [entry for entry in given.get("PYTHONPATH", "").split(os.pathsep) if entry not in ("", _HERE)]
            env = {**ours, **given, "PYTHONPATH": os.pathsep.join(path)}
        return execute(self, args, executable, preexec_fn, close_fds, pass_fds, cwd, env, *rest)

    subprocess.Popen._execute_child = followed


def _watch_assertions(folder, script, inline=None):
    """Notes, as a plain script or the code of `-c` ends, the assertions that it never reached."""
    import ast
    import atexit
    import json
    import re
    import threading

    if inline:
        data = os.fsencode(inline)
    else:
        with open(script, "rb") as source:
            data = source.read()
    if not re.search(rb"assert|raise|exit", data):
        return
    lines, ran = data.decode(errors="replace").split("\n"), set()
    name, path, pid = os.path.basename(script), "" if inline else os.path.realpath(script), os.getpid()

    shares_lines, steps, places = bool(inline) and sys.version_info >= (3, 11), set(), set()

    def on_line(frame, event, _arg):
        if event == "line":
            ran.add(frame.f_lineno)
        elif event == "opcode":
            steps.add((frame.f_code, frame.f_lasti))
        return on_line

    def on_call(frame, _event, _arg):
        if not frame.f_code.co_filename.endswith(name) or (inline and frame.f_globals.get("__name__") != "__main__"):
            return None
        # A line may hold several statements, as a command line mostly does.
        frame.f_trace, frame.f_trace_opcodes = on_line, shares_lines
        return on_line

    def text_of(*nodes):
        return "\n".join(lines[nodes[0].lineno - 1 : nodes[-1].end_lineno])

    def has_run(node):
        if places and isinstance(node, ast.stmt):
            return any((node.lineno, node.col_offset) <= place < (node.end_lineno, node.end_col_offset) for place in places)
        return not ran.isdisjoint(range(node.lineno, node.end_lineno + 1))

    def asserts(node):
        if isinstance(node, ast.If):
            return isinstance(node.test, ast.Compare) and re.search(r"\braise\b|exit\((?!0?\))", text_of(*node.body))
        is_simple = isinstance(node, (ast.Assert, ast.Expr))
        return is_simple and re.match(r"[\s\w.]*assert(?! *\(?(False|0)\b)", lines[node.lineno - 1][node.col_offset :])

    def unreached(node):
        children = list(ast.iter_child_nodes(node))
        # The script may skip a part by itself, on some machines or for good.
        if any(re.search("skip|expectedFailure", text_of(one)) for one in getattr(node, "decorator_list", [])):
            return []
        if isinstance(node, ast.FunctionDef) and not has_run(node.body[-1]) and not node.decorator_list:
            is_unused = len(re.findall(rb"\b%s\b" % node.name.encode(), data)) == 1 and node.col_offset == 0
            if is_unused and not node.name.startswith("test"):
                return []
        if isinstance(node, ast.If) and has_run(node):
            taken = [branch for branch in (node.body, node.orelse) if any(map(has_run, branch))]
            is_either_or = any(asserts(one) and has_run(one) for branch in taken for part in branch for one in ast.walk(part))
            if is_either_or or asserts(node) or re.search(r"\b(sys|os|platform)\.", text_of(node.test)):
                children = sum(taken, [])
        if asserts(node) and not has_run(node):
            return [{"line": node.lineno, "text": lines[node.lineno - 1].strip()}]
        return [found for child in children for found in unreached(child)]

    def report():
        # A debugger or a coverage tool may have taken over.
        if sys.gettrace() is on_call and ran and os.getpid() == pid:
            sys.settrace(None)
            tree = ast.parse(data)
            for code, offset in steps:
                line, _, column, _ = list(code.co_positions())[offset // 2]
                places.add((line or 0, column or 0))
            none_ran = not any(asserts(node) and has_run(node) for node in ast.walk(tree))
            with open(os.path.join(folder, "%d.asserts" % pid), "w", encoding="utf-8") as target:
                json.dump({"file": path, "inline": inline, "unrun": [dict(one, noneRan=none_ran) for one in unreached(tree)]}, target)

    atexit.register(report)
    # Python 3.12 reports single steps only if some frame had asked for them before.
    sys._getframe().f_trace_opcodes = shares_lines
    threading.settrace(on_call)
    sys.settrace(on_call)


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

    spec = PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


def _recall_version():
    """A copy has this file beside a note of what the variables would say, for a Python that was started without them."""
    if "QUALIEN_MCP_PROJECT" in os.environ or not os.path.isfile(os.path.join(_HERE, "version.json")):
        return
    import json

    with open(os.path.join(_HERE, "version.json"), encoding="utf-8") as source:
        version = json.load(source)
    os.environ.update(
        QUALIEN_MCP_PROJECT=version["project"],
        QUALIEN_MCP_COPY=version["copy"],
        QUALIEN_MCP_ORIGINS=os.pathsep.join(version["origins"]),
        QUALIEN_MCP_PYTHONS=version["log"],
    )


def _note_install(state):
    log = os.environ.get("QUALIEN_MCP_PYTHONS", "")
    # A process may outlive its check, or run as another user. Its silence never counts in the work's favour.
    if os.access(os.path.dirname(log), os.W_OK):
        with open(log, "a", encoding="utf-8", errors="replace") as target:
            target.write("%s %s\n" % (state, sys.prefix))


def _start():
    _recall_version()
    if "QUALIEN_MCP_COPY" in os.environ:
        _relocate(os.environ["QUALIEN_MCP_ORIGINS"].split(os.pathsep), os.environ["QUALIEN_MCP_COPY"])
    if "QUALIEN_MCP_PROJECT" in os.environ and sys.version_info >= (3, 8):
        project = os.environ["QUALIEN_MCP_PROJECT"]
        # The top of the version that is being checked, and then those of the user's own checkouts.
        tops = [os.environ.get("QUALIEN_MCP_COPY", project), *filter(None, os.environ.get("QUALIEN_MCP_ORIGINS", "").split(os.pathsep))]
        modules = _installed_copies(project, tops)
        if modules:
            _import_sources(modules, tops)
        stale = _is_stale(modules)
        _note_install("stale" if stale else "current" if modules or _is_linked(project) else "none")
        if stale or "QUALIEN_MCP_COPY" in os.environ:
            _follow_children()
        script = getattr(sys, "argv", [""])[0]
        is_own = script.endswith(".py") and os.path.isfile(script) and os.path.realpath(script).startswith(os.path.realpath(project))
        inline = script == "-c" and getattr(sys, "orig_argv", [""] * len(sys.argv))[-len(sys.argv)]
        if (is_own or inline) and "QUALIEN_MCP_PROBE" in os.environ and "PYTEST_CURRENT_TEST" not in os.environ:
            _watch_assertions(os.environ["QUALIEN_MCP_PROBE"], "<string>" if inline else script, inline or None)
    if "QUALIEN_MCP_LINES" in os.environ:
        _watch_lines(os.environ["QUALIEN_MCP_LINES"])


sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]
# In a copy, this file can be on the path twice.
if not hasattr(sys, "_qualien_mcp"):
    sys._qualien_mcp = True
    _start()
_load_the_hidden_one()
