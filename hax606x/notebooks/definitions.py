"""Découpe un module ou une cellule en définitions."""

import ast


def bare_signature(function: ast.FunctionDef, text: str) -> str:
    """La ligne `def`, sans décorateur ni annotations."""
    for defaults in (function.args.defaults, function.args.kw_defaults):
        for i, default in enumerate(defaults):
            if default:  # tel qu'il est écrit : 1e-4, et non 0.0001
                defaults[i] = ast.Name(ast.get_source_segment(text, default) or "")
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"def {function.name}({ast.unparse(function.args)}):"


def definitions(text: str) -> dict[str, str]:
    """Le texte de chaque fonction, sans annotations, et de chaque constante."""
    lines = text.splitlines()
    found = {}
    for node in ast.parse(text).body:
        if isinstance(node, ast.FunctionDef):
            body = lines[node.body[0].lineno - 1 : node.end_lineno]
            found[node.name] = "\n".join([bare_signature(node, text), *body])
        elif isinstance(node, ast.Assign):
            name = ast.unparse(node.targets[0])
            found[name] = "\n".join(lines[node.lineno - 1 : node.end_lineno])
    return found
