"""usage: hints.py SOURCES TESTS

Prints each command that a message in the sources suggests more often than the tests follow it or
excuse it, and each one in the tests that no message has. A command is a text in quotes that
starts with a program's name, or a whole string that starts with "session ". One that is put together
elsewhere is known by the two words after its place in the hint, as in "%s # takes the".
"""
import re
import sys
from collections import Counter
from pathlib import Path

STRING = r'"(?:\\.|[^"\\\n])*"'
# A string may be made of several, with macros between them.
TOKEN = re.compile(rf"/\*.*?\*/|'(?:\\.|[^'\\])'|(?P<text>{STRING}(?:\s*(?:[A-Z_]+\s*)?{STRING})*)", re.S)
PROGRAMS = "session|git|sudo|sysctl|man|npm|python3|mkdir"
QUOTED = rf"'((?:{PROGRAMS}) [^']+)'"
HINT = re.compile(r"hint\(\s*(\w+,\s*)?$")
GIT_HINT = re.compile(r"\brepo_import_suggest\([^;{]*$")
# An example in the help, or the statement of a problem, which may name a command that failed.
NO_ADVICE = re.compile(r"(\.example = |\b(fail|refuse|misuse)\(\s*\w+,(\s*[-\w]+,)?\s*)$")


def joined(literal):
    parts = re.findall(rf"{STRING}|[A-Z_]+", literal)
    return "".join(part[1:-1] if part[0] == '"' else "%s" for part in parts)


def suggested(source):
    for token in TOKEN.finditer(source):
        before = source[max(0, token.start() - 200) : token.start()]
        if not token["text"] or NO_ADVICE.search(before):
            continue
        text = joined(token["text"])
        if re.match(r"session [a-z-]", text):
            yield text + "%s" * text.endswith(" ")
        yield from re.findall(QUOTED, text)
        yield from re.findall(rf'\\"((?:{PROGRAMS}) [^"]+%s)\\"', text)
        if HINT.search(before):
            yield from (f"%s # {words}" for words in re.findall(r"%s' (\w+s \w+)", re.sub(QUOTED, "", text)))
        elif GIT_HINT.search(before) and source[token.end()] == ")":
            yield "%s # " + " ".join(text.split()[:2])


places = {}
for path in sorted(Path(sys.argv[1]).rglob("*.c")):
    for command in suggested(path.read_text()):
        places.setdefault(command, []).append(path.name)
covered = Counter(re.findall(r"\b(?:follow|excuse) '([^']+)'", Path(sys.argv[2]).read_text()))
for command, files in places.items():
    if covered[command] < len(files):
        print(f"'{command}' is in {', '.join(files)}, and is covered {covered[command]} times")
for command in covered.keys() - places.keys():
    print(f"'{command}' is in no message")
