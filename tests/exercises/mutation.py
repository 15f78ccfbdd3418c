"""Mechanical changes to a function's body, one at a time."""

import ast

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.And: [ast.Or],
    ast.LtE: [ast.Gt, ast.Lt],
    ast.GtE: [ast.Lt, ast.Gt],
    ast.In: [ast.NotIn],
}
ATTRIBUTES = {
    "cos": "sin",
    "sin": "cos",
    "sum": "mean",
    "mean": "sum",
    "sqrt": "abs",
    "pi": "e",
    "zeros_like": "ones_like",
    "uniform": "normal",
}


def changed(node, **fields):
    return type(node)(**{**dict(ast.iter_fields(node)), **fields})


def is_name(node, context):
    return isinstance(node, ast.Name) and isinstance(node.ctx, context)


def replacements(node, variables):
    """Every node that may take the place of `node`."""
    for operator in OPERATORS.get(type(node), []):
        yield operator()
    if isinstance(node, ast.stmt):
        yield ast.Pass()
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        for value in node.value + 1, node.value - 1, node.value * 1.1:
            yield ast.Constant(value)
    if is_name(node, ast.Load) and node.id in variables:
        yield ast.UnaryOp(ast.USub(), node)
        yield ast.BinOp(node, ast.Pow(), ast.Constant(2))
        yield ast.BinOp(ast.Constant(2), ast.Mult(), node)
        yield from (ast.Name(other, ast.Load()) for other in variables)
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
        yield changed(node, left=node.right, right=node.left)
    if isinstance(node, ast.BoolOp):
        yield from node.values
    if isinstance(node, ast.Attribute) and node.attr in ATTRIBUTES:
        yield changed(node, attr=ATTRIBUTES[node.attr])
    if isinstance(node, ast.Attribute) and node.attr == "T":
        yield node.value
    if isinstance(node, ast.Tuple):
        yield changed(node, elts=node.elts[::-1])
    if isinstance(node, ast.Call):
        yield from node.args[:1]
        for i in range(len(node.args) - 1):
            args = list(node.args)
            args[i], args[i + 1] = args[i + 1], args[i]
            yield changed(node, args=args)
        for keyword in node.keywords:
            others = [other for other in node.keywords if other is not keyword]
            yield changed(node, keywords=others)


def variants(node, variables):
    """`node`, with one of its descendants replaced."""
    for field, value in ast.iter_fields(node):
        children = value if isinstance(value, list) else [value]
        for i, child in enumerate(children):
            if not isinstance(child, ast.AST):
                continue
            for new in *replacements(child, variables), *variants(child, variables):
                siblings = [*children[:i], new, *children[i + 1 :]]
                yield changed(node, **{field: siblings if children is value else new})


def mutants(source):
    """The distinct mutants of a function, as source text.

    One more for each parameter ignores it, in favour of the first value it was given.
    """
    function = ast.parse(source).body[0]
    body = ast.Module(function.body[1:], [])
    parameters = [a.arg for a in function.args.args + function.args.kwonlyargs]
    assigned = [node.id for node in ast.walk(body) if is_name(node, ast.Store)]
    bodies = [new.body for new in variants(body, sorted({*parameters, *assigned}))]
    for name in parameters:
        frozen = f"{name} = vars({function.name}).setdefault('{name}', {name})"
        bodies.append([*ast.parse(frozen).body, *body.body])

    def text(statements):
        new = changed(function, body=statements)
        return ast.unparse(ast.fix_missing_locations(new))

    return sorted({text(statements) for statements in bodies} - {text(body.body)})
