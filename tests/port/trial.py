"""Measure the porter on other people's code: python -m tests.port.trial FOLDER

FOLDER holds one source tree for each project. Nothing is run, only translated and compiled.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from webmagic_scrapy.port import porter, syntax

CORE = ("java.", "javax.", "us.codecraft.webmagic.")
STATEMENTS = ("local_variable_declaration", "field_declaration", "switch_expression")
PROCESSOR = re.compile(r"^[^/*\n]*class [^{]*implements [^{]*\bPageProcessor\b", re.M)
NESTED = ("block", "class_body", "switch_block")


def is_statement(node):
    return node.type.endswith("_statement") or node.type in STATEMENTS


def own_nodes(statement):
    """A statement's nodes, without those of the statements inside it."""
    pending = list(statement.children)
    while pending:
        node = pending.pop()
        is_loop_start = node.parent.type == "for_statement" and node.type in STATEMENTS
        if node.type not in NESTED and (is_loop_start or not is_statement(node)):
            yield node
            pending.extend(node.children)


def foreign_names(root, project_classes):
    """Classes from outside the file, WebMagic and the JDK, and the variables that hold them."""
    imports = [syntax.text(syntax.parts(n)[0]) for n in syntax.parts(root, "import_declaration")]
    core = {name.rpartition(".")[2] for name in imports if name.startswith(CORE)}
    own = {syntax.name_of(n) for n in syntax.walk(root) if n.type == "class_declaration"}
    names = {name.rpartition(".")[2] for name in imports} | project_classes
    names -= core | own
    for node in syntax.walk(root):
        type_ = node.child_by_field_name("type")
        injected = node.type == "field_declaration" and syntax.annotations(node)
        if type_ and (injected or syntax.identifiers(type_) & names):
            declared = [node, *node.children_by_field_name("declarator")]
            names |= {syntax.name_of(n) for n in declared if n.child_by_field_name("name")}
    return names, all(name.startswith(CORE) for name in imports)


def measure(project, counts, verbose):
    paths = porter.java_files([project])
    result = porter.port(paths)
    undecodable = [failure for failure in result.failures if "--encoding" in failure.message]
    encoding = "gb18030" if len(undecodable) > len(paths) / 2 else "utf-8"
    result = result if encoding == "utf-8" else porter.port(paths, encoding=encoding)
    for name, source in result.modules.items():
        compile(source, name, "exec")
    for path in paths:
        source = path.read_text(encoding, "replace")
        if "us.codecraft.webmagic" not in source or not PROCESSOR.search(source):
            continue
        counts["processors"] += 1
        if failures := [failure for failure in result.failures if failure.path == path]:
            counts["not ported"] += 1
            print(failures[0])
            continue
        root = syntax.parse(source)
        foreign, imports_only_core = foreign_names(root, {p.stem for p in paths})
        handwork = [remark for remark in result.handwork if remark.path == path]
        counts["files without handwork"] += not handwork
        counts["files importing nothing else"] += imports_only_core
        counts["those without handwork"] += imports_only_core and not handwork
        for statement in filter(is_statement, syntax.walk(root)):
            nodes = [statement, *own_nodes(statement)]
            missed = [r for r in handwork if is_lost(statement, nodes, r)]
            words = {syntax.text(node) for node in nodes if node.type.endswith("identifier")}
            counts["statements"] += 1
            counts["statements translated"] += not missed
            if not words & foreign:
                counts["core statements"] += 1
                counts["core statements translated"] += not missed
                if missed and verbose:
                    print(f"{path.name}:{missed[0].line}: {missed[0].message}")


def is_lost(statement, nodes, remark):
    """Whether handwork starts in the statement itself, or takes in all of its lines."""
    starts_inside = any(syntax.line(node) == remark.line for node in nodes if node.is_named)
    return starts_inside or remark.line < syntax.line(statement) <= remark.last_line


if __name__ == "__main__":
    totals = Counter()
    for folder in sorted(Path(sys.argv[1]).iterdir()):
        totals["projects"] += 1
        measure(folder, totals, "-v" in sys.argv)
    for label, count in totals.items():
        print(f"{count:6} {label}")
