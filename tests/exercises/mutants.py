"""Small mechanical changes to a solution's source, of the kinds that people make by mistake."""

import ast
import copy

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
}
PAIRS = [
    *("sum mean", "max min", "maximum minimum", "argmax argmin", "all any", "sin cos"),
    *("ceil floor", "std var", "zeros ones", "deepcopy copy", "eval train"),
]
PARTNERS = dict(pair.split()[::step] for pair in PAIRS for step in (1, -1))
UNORDERED = ast.Add | ast.Mult | ast.BitAnd


def expression(text):
    return ast.parse(text, mode="eval").body


def changed(node, **fields):
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def variations(node, parameters):
    """What could stand in the place of `node`."""
    match node:
        case ast.BinOp(left, op, right):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(op), []))
            yield from (left, right)
            if not isinstance(op, UNORDERED | ast.Pow):
                yield changed(node, left=right, right=left)
            if isinstance(op, ast.MatMult):
                yield changed(node, left=ast.Attribute(left, "T"))
                yield changed(node, right=ast.Attribute(right, "T"))
        case ast.AugAssign(target, op, value):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(op), []))
        case ast.Assign([ast.Attribute() as target], value):
            yield ast.AugAssign(target, ast.Add(), value)
        case ast.Compare(_, [op], _):
            yield from (changed(node, ops=[other()]) for other in OPERATORS.get(type(op), []))
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.IfExp(_, body, otherwise):
            yield from (body, otherwise)
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (expression(str(value + step)) for step in (1, -1))
        case ast.Constant(float(value)):
            yield ast.Constant(1.1 * value or 1.0)
        case ast.Attribute(value, "T" | "mT"):
            yield value
        case ast.Attribute(value, name) if name in PARTNERS:
            yield changed(node, attr=PARTNERS[name])
        case ast.Name(name, ast.Load()) if name in PARTNERS:
            yield ast.Name(PARTNERS[name])
        case ast.Name(name, ast.Load()) if name in parameters:
            yield from (ast.Name(other) for other in parameters if other != name)
        case ast.Call(function, arguments, keywords):
            for keyword in keywords:
                yield changed(node, keywords=[k for k in keywords if k is not keyword])
            if len(arguments) == 1 and ast.unparse(function).startswith("np."):
                yield arguments[0]
                if ast.unparse(function) == "np.sqrt":
                    yield ast.BinOp(arguments[0], ast.Div(), ast.Constant(2))
            if isinstance(function, ast.Attribute) and not arguments and not keywords:
                yield function.value
        case ast.Subscript(ast.Attribute(value, "shape")):
            yield ast.Attribute(value, "ndim")
            yield from (ast.Constant(size) for size in (1, 2, 3, 4))
        case ast.Return(value) if value is not None and not isinstance(value, ast.Tuple):
            yield ast.Return(ast.Attribute(value, "T"))
    if isinstance(node, ast.Expr | ast.Assign | ast.AugAssign | ast.Break):
        yield ast.Pass()


def places(node, parameters=()):
    """Each node below `node` that runs, with a function that puts another in its place."""
    if isinstance(node, ast.FunctionDef):
        parameters = [a.arg for a in node.args.args if a.arg != "self"]
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns", "bases"):
            continue
        holder = value if isinstance(value, list) else vars(node)
        for key in range(len(value)) if isinstance(value, list) else [field]:
            if isinstance(child := holder[key], ast.AST):
                yield child, parameters, lambda new, at=(holder, key): at[0].__setitem__(at[1], new)
                yield from places(child, parameters)


def mutants(source):
    """Yield each mutant's one changed line, and its whole source."""
    tree = ast.parse(source)
    original = ast.unparse(tree)
    seen = {original}
    for node, parameters, put in list(places(tree)):
        for variation in variations(node, parameters):
            put(variation)
            text = ast.unparse(tree)
            put(node)
            if text not in seen:
                seen.add(text)
                old, new = next(
                    pair for pair in zip(original.split("\n"), text.split("\n")) if len({*pair}) > 1
                )
                yield f"without {old.strip()}" if new.strip() == "pass" else new.strip(), text


def define(source, name):
    """Run `source` in an empty namespace. A `while` loop that never ends raises instead."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.While):
            node.body.insert(0, ast.parse("next(fuel)").body[0])
    names = {"__name__": "learner", "fuel": iter(range(10_000))}
    exec(ast.unparse(tree), names)
    return names[name]
