"""Generates programs of branches, loops, calls and arrays over unsigned words. Every one ends, and is defined."""

HEAD = """
struct Pair { uint first; uvec3 rest; bool flag; };
const uint table[5] = uint[](3, 1, 4, 15, 9);
const Pair pairs[2] = Pair[](Pair(7, uvec3(8, 9, 10), true), Pair(11, uvec3(12), false));
uint counter = 5;
"""
VARIABLES = """uint a = {0}, b = {1}, c = 3;
uint few[3] = uint[](a, 1, b), many[6] = uint[](1, 2, 3, 4, 5, 6), square[2][2] = {{{{a, 2}}, {{3, b}}}};
Pair pair = pairs[b % 2]; uvec4 quad = uvec4(a, b, 1, 2);
"""
DIGEST = "a + 3 * b + 5 * c + few[0] + 7 * few[1] + 11 * few[2] + many[a % 6] + 13 * many[2] + square[1][0] + 17 * square[0][1] + pair.first + pair.rest.y + uint(pair.flag) + quad.x + 19 * quad.z"
RESULTS = 2  # words from each invocation


class Program:
    def __init__(self, rng):
        self.rng, self.functions, self.loops = rng, 0, 0

    def index(self, counters, length):
        return f"{self.rng.choice([*counters, *counters, 'a', 'b', 'c', '1'])} % {length}"

    def place(self, counters):
        def at(length):
            return f"[{self.index(counters, length)}]"

        arrays = [f"few{at(3)}", f"many{at(6)}", f"square{at(2)}{at(2)}", f"quad{at(4)}", f"pair.rest{at(3)}"]
        return self.rng.choice(["a", "b", "c", "counter", "pair.first", "quad.z", *arrays])

    def value(self, counters, depth=2):
        rng = self.rng
        if depth and rng.random() < 0.6:
            left, right = self.value(counters, depth - 1), self.value(counters, depth - 1)
            return (
                f"({self.test(counters)} ? {left} : {right})"
                if rng.random() < 0.15
                else f"({left} {rng.choice('+-*^&|')} {right})"
            )
        constants = [
            f"table[{self.index(counters, 5)}]",
            f"pairs[{self.index(counters, 2)}].rest.y",
            f"{rng.randrange(9)}u",
        ]
        return rng.choice([*constants, *counters, *(self.place(counters) for _ in range(4))])

    def test(self, counters):
        rng, plain = self.rng, f"{self.value(counters, 0)} % 3 {self.rng.choice(['==', '!=', '<'])} 1"
        return (
            f"({plain} {rng.choice(['&&', '||'])} {self.test(counters)})"
            if rng.random() < 0.25
            else rng.choice([plain, plain, "pair.flag"])
        )

    def block(self, counters, depth, leave):
        return f"{{ {' '.join(self.statement(counters, depth, leave) for _ in range(self.rng.randint(1, 3)))} }}\n"

    def loop(self, counters, depth, leave):
        self.loops += 1
        n, bound = f"n{self.loops}", self.rng.choice(["1", "2", "3", "9", "i % 4", "min(a, 3)"])
        body = self.block([*counters, n], depth - 1, leave)
        return self.rng.choice(
            [
                f"for (uint {n} = 0; {n} < {bound}; {n}++) {body}",
                f"for (uint {n} = 0; {n} < {bound}; {n}++) {body}",
                f"uint {n} = 0; do {body} while (++{n} < {bound});",
                f"uint {n} = 0; while (true) {{ if ({n}++ >= {bound}) break; {body} }}",
            ]
        )

    def statement(self, counters, depth, leave):
        rng = self.rng
        kind = rng.choice(["set", "set", "swap", "call", "jump", *(["if", "loop", "loop", "switch"] if depth else [])])
        if kind == "if":
            return f"if ({self.test(counters)}) {self.block(counters, depth - 1, leave)} else {self.block(counters, depth - 1, leave)}"
        if kind == "loop":
            return self.loop(counters, depth, leave)
        if kind == "switch":
            leave = "break;"  # Mesa 22 loses a `return` here
            arms = (
                f"{label}: {self.block(counters, depth - 1, leave)} {rng.choice(['break;', ''])}"
                for label in ("case 2", "case 0", "default")
            )
            return f"switch ({self.index(counters, 4)}) {{ {' '.join(arms)} }}"
        if kind == "jump":
            return f"if ({self.test(counters)}) {rng.choice(['break;', 'continue;', leave] if counters else [leave])}"
        if kind == "swap":
            return rng.choice(
                [
                    "{ uint t = a; a = b; b = c; c = t; }",
                    "quad = quad.yzwx;",
                    "pair.flag = !pair.flag;",
                    "quad.wy = pair.rest.xz;",
                ]
            )
        if kind == "call" and self.functions:
            return f"c = f{rng.randrange(self.functions)}({rng.choice('ab')}, {self.value(counters)}, few);"
        return f"{self.place(counters)} {rng.choice(['=', '+=', '^='])} {self.value(counters)};"

    def function(self):
        leave = f"{{ x += a; return {DIGEST}; }}"
        body = self.block([], 2, leave)
        self.functions += 1
        return f"uint f{self.functions - 1}(inout uint x, uint y, inout uint z[3]) {{ uint i = gl_LocalInvocationIndex; {VARIABLES.format('x', 'y')} z[y % 3]++; {body} {leave} }}\n"


def program(rng):
    """What stands before `main`, and its body."""
    own = Program(rng)
    head = HEAD + own.function()
    leave = f"{{ dst[2 * i] = {DIGEST}; dst[2 * i + 1] = counter; return; }}"
    return head, f"{VARIABLES.format('src[i]', 'i')} {own.loop([], 2, leave)} {own.block([], 2, leave)} {leave}"
