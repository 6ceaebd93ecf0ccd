"""Lists what programs can rely on in a build, and compares that with the last release.

    surface.py list BINARY SOURCE     prints the list, for the `chainreaction` package that Python finds
    surface.py check BINARY SOURCE    fails if the build breaks a line of surface.txt

A line is a subject and the facts that hold of it. A later build may add subjects and facts, but not lose any. It is the
other way round for a "needs:" fact, which is an argument that the caller must give.
"""

import dataclasses
import http.client
import importlib
import inspect
import json
import pkgutil
import re
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from operator import attrgetter
from pathlib import Path

import chainreaction

SNAPSHOT = Path(__file__).with_name("surface.txt")
PROTOCOL_METHODS = {"__enter__", "__exit__", "__aenter__", "__aexit__", "__iter__", "__len__", "__getitem__"}
# Only a client makes these, so their constructors are not promised.
HANDLES = {"Game", "Tournament"}
TOURNAMENT = """
board = "3x3"
games = 2
sprt = {elo0 = 0, elo1 = 50}
bot = [{name = "a", level = 1}, {name = "b", level = 2}]
"""
# Values that the help describes in prose, and so cannot be read from it.
ACCEPTED_COMMANDS = [
    "bench match random orbs --board=2x3 --games=2",
    "bench match level=1 ms=1,nodes=9,depth=2,threads=1 --board=2x3 --games=2",
    "bench match nodes=9,rivals=paranoid nodes=9,rivals=natural --board=3x3 --players=3 --games=3",
    "bench match nodes=9,rivals=one-strays random --board=3x3 --players=3 --games=3",
    "perft --depth=1 --board=gazette",
    "play --plain --clock=5m --seat=human --seat=engine --label=key=value",
    "play --plain --clock=3m+2s --seat=human:Ada --seat=engine:1:Hal",
    "play --plain --clock=10s/move --seat=human --seat=engine:1",
]
ACCEPTED_SETTINGS = [
    'format = "round-robin"',
    'format = "gauntlet"',
    'format = "swiss"\nrounds = 1',
    'format = "knockout"',
    'clock = "20s+500ms"\nlag = "100ms"\nabsence = "10s"',
    'clock = "500ms/move"',
    'name = "n"\nplayers = 2\nopening_moves = 1\nseed = 1',
    "concurrency = 1\nbot_concurrency = 1\nforbid_analysis = true",
]
BOTS = """
bot = [
    {name = "a", level = 1},
    {name = "b", remote = true},
    {name = "c", command = ["/bin/sh"], protocol = "lines"},
    {name = "d", command = ["/bin/sh"], protocol = "contest"},
]
"""


def is_ours(value):
    return getattr(value, "__module__", "").startswith("chainreaction")


def call_facts(function, *, is_method=False):
    facts = {"async"} if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function) else {"plain"}
    for at, parameter in enumerate(list(inspect.signature(function).parameters.values())[is_method:], 1):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            # `**options: Unpack[Keys]` takes the keys of that TypedDict.
            if unpacked := re.search(r"Unpack\[([\w.]+)\]", str(parameter.annotation)):
                keys = attrgetter(unpacked[1])(inspect.getmodule(function))
                facts.update(f"{key}=" for key in keys.__annotations__)
            else:
                facts.add("*" if parameter.kind == parameter.VAR_POSITIONAL else "**")
            continue
        if parameter.kind != parameter.POSITIONAL_ONLY:
            facts.add(f"{parameter.name}=")
        if parameter.kind != parameter.KEYWORD_ONLY:
            facts.add(f"{at}:{parameter.name}")
        if parameter.default is parameter.empty:
            facts.add(f"needs:{parameter.name}")
    return facts


def python_class(path, kind):
    own = [base for base in kind.__mro__ if is_ours(base)]
    names = {name for base in own for name in vars(base)}
    for base in own:
        # A native class has no source, and vars() has all its attributes.
        with suppress(OSError):
            names.update(re.findall(r"\bself\.(\w+)", inspect.getsource(base)))
    if dataclasses.is_dataclass(kind):
        names.update(field.name for field in dataclasses.fields(kind))
    names.update(getattr(kind, "_fields", ()))

    facts = {f".{name}" for name in names if not name.startswith("_") or name in PROTOCOL_METHODS}
    public_bases = (base for base in kind.__mro__[1:-1] if not is_ours(base) or "._" not in base.__module__)
    facts.update(f"is:{base.__name__}" for base in public_bases if base.__name__ != "Generic")
    if issubclass(kind, chainreaction.errors.CallError):
        facts.update([f"code:{kind.code.name}", f"reason:{kind.reason}"])
    if kind.__name__ not in HANDLES and any({"__init__", "__new__"} & set(vars(base)) for base in own):
        facts.update(call_facts(kind))
    yield path, facts
    for name in names:
        member = getattr(kind, name, None)
        if not name.startswith("_") and inspect.isroutine(member) and is_ours(member):
            is_bound = isinstance(inspect.getattr_static(kind, name), staticmethod | classmethod)
            yield f"{path}.{name}", call_facts(member, is_method=not is_bound)


def python_names():
    """The generated stubs are left out: they follow the protos, which `buf breaking` guards."""
    found = (module.name for module in pkgutil.iter_modules(chainreaction.__path__))
    public = [importlib.import_module(f"chainreaction.{name}") for name in found if name[0] != "_" and name != "v1"]
    for module in [chainreaction, *public]:
        for name in getattr(module, "__all__", None) or names_defined_in(module):
            path, value = f"python {module.__name__}.{name}", getattr(module, name)
            if inspect.isclass(value) and is_ours(value):
                yield from python_class(path, value)
            else:
                yield path, call_facts(value) if inspect.isfunction(value) else set()


def names_defined_in(module):
    """Also those that it takes from a private module, unless it has them under a private name."""
    assigned = re.findall(r"^(\w+)(?::.*)? = ", inspect.getsource(module), re.MULTILINE)
    names = (name for name, value in vars(module).items() if name in assigned or is_ours(value))
    return [name for name in names if not name.startswith("_")]


class RefusedError(Exception):
    pass


class Build:
    def __init__(self, binary, folder):
        self.binary, self.folder = Path(binary).resolve(), Path(folder)
        # No variable of the caller's may choose a server, a key or a database.
        self.options = {"cwd": folder, "env": {"HOME": folder}, "text": True, "stdin": subprocess.DEVNULL}

    def run(self, *arguments):
        ran = subprocess.run([self.binary, *arguments], capture_output=True, timeout=120, check=False, **self.options)
        if ran.returncode:
            raise RefusedError(f"`chain-reaction {' '.join(arguments)}` failed: {ran.stderr}")
        return ran.stdout

    @contextmanager
    def serving(self):
        """Gives the addresses of the API and of the metrics."""
        flags = ["--listen=127.0.0.1:0", "--metrics-listen=127.0.0.1:0", "--db=memory", "--max-request-bytes=2000"]
        log = self.folder / "server.log"
        with (
            log.open("w") as errors,
            subprocess.Popen(
                [self.binary, "serve", *flags], stdout=subprocess.PIPE, stderr=errors, **self.options
            ) as server,
        ):
            try:
                ready, deadline = server.stdout.readline(), time.monotonic() + 60
                # The log is written in the background.
                while not (announced := re.search(r"http://(\S+)/metrics", log.read_text())):
                    if not ready or time.monotonic() > deadline:
                        sys.exit(f"`serve` did not announce its metrics: {log.read_text()}")
                    time.sleep(0.02)
                yield ready.split()[-1], announced[1]
            finally:
                server.kill()


def commands(build, *words):
    text, path = build.run(*words, "-h"), " ".join(["command chain-reaction", *words])
    usage = re.search(r"^Usage: (.*)", text, re.MULTILINE)[1]
    # Flags inside <a|b> are alternatives, so none of them is needed by itself.
    facts = {f"needs:{flag}" for flag in re.findall(r" (--[\w-]+)", usage)}
    position = 0
    # An entry's description may go on over deeper lines.
    for head, rest in re.findall(r"^ {2,6}([-<\[]\S*(?: \S+)*)(.*(?:\n {8,}.*)*)", text, re.MULTILINE):
        listed = re.findall(r"\[possible values: (.*?)\]", rest)
        entry = {f"value:{value}" for values in listed for value in values.split(", ")}
        entry.update(f"env:{name}" for name in re.findall(r"CHAIN_REACTION_\w+", rest))
        entry.update(["many"] if head.endswith("...") else [])
        if not head.startswith("-"):
            position += 1
            facts.update([f"needs:argument-{position}"] if head.startswith("<") else [])
            yield f"{path} argument-{position}", entry
        elif "--help" not in head:
            *short, long = re.findall(r"(?<!\S)--?[\w-]+", head)
            yield f"{path} {long}", {*entry, *short, "takes-value" if "<" in head else "switch"}
    yield path, facts
    section = re.search(r"^Commands:\n((?:  .*\n)+)", text, re.MULTILINE)
    for name in re.findall(r"^  (\S+)", section[1], re.MULTILINE) if section else []:
        if name != "help":
            yield from commands(build, *words, name)


def json_facts(value, path=""):
    """A key that is null in the sample is promised without its type."""
    if isinstance(value, dict):
        return {fact for key, item in value.items() for fact in json_facts(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {f"{path}[]"}.union(*(json_facts(item, f"{path}[]") for item in value))
    kind = {str: ":string", bool: ":boolean", int: ":number", float: ":number"}.get(type(value), "")
    return {path + kind}


def json_outputs(build, address):
    with chainreaction.Client(address) as client:
        seats = [chainreaction.Seat(), chainreaction.Seat(level=1)]
        client.new_game(rows=3, cols=3, holes=[(1, 1)], seats=seats, labels={"sample": "yes"}).resign()
    (build.folder / "sample.toml").write_text(TOURNAMENT)
    samples = {
        # First, while its one game is the only one.
        "games list": ["--server", address],
        "tournament run": ["sample.toml", "--db=memory"],
        "bench load": ["--server", address, "--board=4x4", "--seconds=1", "--in-flight=1", "--searches=1"],
        "bench relay": ["--server", address, "--watch-server", address, "--board=3x3", "--moves=3"],
    }
    for command, arguments in samples.items():
        yield f"json {command}", json_facts(json.loads(build.run(*command.split(), "--json", *arguments)))


def metrics(address, metrics_address):
    """After `json_outputs`, whose calls and streams give the labelled metrics their first samples."""
    with chainreaction.Client(address) as client, suppress(chainreaction.errors.MessageTooLargeError):
        client.get_game("x" * 3000)
    with closing(http.client.HTTPConnection(metrics_address, timeout=60)) as connection:
        connection.request("GET", "/metrics")
        page = connection.getresponse().read().decode()
    for name, kind, samples in re.findall(r"^# TYPE (\S+) (\S+)\n((?:[^#].*\n)*)", page, re.MULTILINE):
        yield f"metric {name}", {kind, *(f"label:{label}" for label in re.findall(r'(\w+)="', samples))}


def tournament_keys(build):
    """The refusal of an unknown key lists the known ones."""
    for table in ["", "[sprt]", "[[bot]]"]:
        try:
            check_tournament(build, f"{table}\nno_such_key = 1")
        except RefusedError as error:
            known = str(error).partition("expected")[2]
            yield f"tournament-file {table or 'top'}", set(re.findall(r"`(\w+)`", known))


def check_tournament(build, text):
    (build.folder / "probe.toml").write_text(text)
    build.run("tournament", "check", "probe.toml")


def try_accepted_values(build):
    for command in ACCEPTED_COMMANDS:
        build.run(*command.split())
    for settings in ACCEPTED_SETTINGS:
        check_tournament(build, settings + BOTS)


def error_reasons(source):
    """From the one table that every error is made from: no test could provoke them all quickly."""
    for file in Path(source, "src").rglob("*.rs"):
        for table in re.findall(r"^reasons! \{(.*?)^\}", file.read_text("utf-8"), re.MULTILINE | re.DOTALL):
            for code, names in re.findall(r"(\w+):([^;]+);", table):
                yield from ((f"reason {name}", {code}) for name in re.findall(r"\w+", names))


def surface(binary, source):
    with tempfile.TemporaryDirectory() as folder:
        build = Build(binary, folder)
        found = dict([*python_names(), *commands(build), *tournament_keys(build), *error_reasons(source)])
        try_accepted_values(build)
        with build.serving() as (address, metrics_address):
            found.update(json_outputs(build, address))
            found.update(metrics(address, metrics_address))
    return found


def broken_promises(released, current):
    for subject, facts in released.items():
        if subject not in current:
            yield f"{subject}: is gone"
            continue
        for fact in sorted(facts ^ current[subject]):
            if fact.startswith("needs:") != (fact in facts):
                yield f"{subject}: {'has lost' if fact in facts else 'now'} {fact}"


def read_snapshot():
    lines = (line.partition(":") for line in SNAPSHOT.read_text("utf-8").splitlines())
    return {subject: set(facts.split()) for subject, _, facts in lines}


def main(action, binary, source):
    current = surface(binary, source)
    if action == "list":
        for subject, facts in sorted(current.items()):
            command = re.fullmatch("command chain-reaction (.*) --json", subject)
            if command and f"json {command[1]}" not in current:
                sys.exit(f"json_outputs needs a sample of `{command[1]} --json`")
            print(f"{subject}:", *sorted(facts))
    elif broken := list(broken_promises(read_snapshot(), current)):
        sys.exit("\n".join(["These would break programs written for the last release:", *broken]))
    else:
        print(f"All {len(read_snapshot())} released names are kept.")


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("list", "check"):
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except RefusedError as error:
        sys.exit(f"The last release accepted this, but {error}")
