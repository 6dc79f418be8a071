//! What random programs are made of. `P` is a program, `Q` its query, `N` a number, `B` a yes or no, `H` a handful.

use super::writer::Rules;

/// Small dice and numbers, so that every roll can be listed.
#[rustfmt::skip]
pub const WORDS: Rules = &[
    ('k', &["1", "2", "0", "3", "1", "2"]),
    ('v', &["1", "2", "3", "0", "4", "5", "-1", "2", "3", "6", "0.5"]),
    ('n', &["", "2", "3", "", "2", "2", "0", "4"]),
    ('s', &["2", "3", "4", "3", "2", "4", "6"]),
    ('d', &["d$s", "d$s", "d$s", "d$s", "d$s", "d$s", "dF", "d{1, 2, 2, 5}", "d{-2, 0, 1: 2}", "d{0.5, 1, 2}",
            "d{0..2: 1/3, 4: 0, 1: 1}", "d{1, 2, 4, 6}"]),
    ('c', &[">=", "==", "<", "<=", ">", "!="]),
    ('t', &["$c $v", "$v", "odd", "even", "{$v, $v}", "not in {1..2}", ">= 2"]),
    ('f', &["1", "<=1", ">=2", "=1", ">1", "=(2)", "<2"]),
    ('w', &["1", "2", "0", "1/2", "3"]),
    ('p', &["1/2", "1/3", "3/4", "0.1", "1", "0"]),
    ('l', &["\"a\"", "\"b\"", "\"c\""]),
];

/// Everything that ends after a bounded number of rolls.
#[rustfmt::skip]
pub const BOUNDED: Rules = &[
    ('P', &[
        "$Q", "$Q", "$Q", "$Q", "$Q",
        "let h# = $H; $P[H h#|N h#]",
        "let h# = $H; $P[H h#|N h#]",
        "let h# = $H; $Q[H h#|N h#] given $B[H h#|N h#] or count(h#, $t) $c $k",
        "let x# = $N; $P[N x#]",
        "let x# = $N; ($N[N x#], x#) given x# $c $N",
        "let b# = $B; $P[B b#]",
        "def f# = $H; $P[H f#|N f#]",
        "def f#(h#, x#) = $N[H h#|N x#]; $P[N f#($H, $N)|N f#($n$d, $v)]",
        "def f#(k#) = if k# <= 0 then $N else $N[N k#|N f#(k# - 1)|N f#(k# - d2)]; $P[N f#($k)]",
        "def f#(h#, k#) = if k# == 0 then h# else f#($H[H h#], k# - 1); $P[H f#($n$d, $k)]",
        "def f#(k#) = k# == 0 or $B[N k#|B g#(k# - 1)]; def g#(k#) = $B[N k#|B f#(k#)]; $P[B f#($k)]",
    ]),
    ('Q', &["$N", "$N", "$N", "$B", "$B", "$H", "($N, $N)", "($B, $N, $L)", "$L", "mean($N)", "var($N)", "P($B)",
            "$N[N n#|k (n#)] for n# in 1..2"]),
    ('N', &[
        "$n$d", "$v", "$n$d$m", "$H", "$H", "($N + $N)", "($N - $N)", "($N + $N - $v)", "($N * $N)", "($v * $N)",
        "($N / $s)", "($N // $s)", "($N % $s)", "($N % -$s)", "($N / $N)", "($N)^$k", "(-$N)", "($B + $N)",
        "abs($N)", "floor($N / 2)", "ceil($N / 2)", "round($N / 2)", "min($N, $N)", "max($N, $N, $v)",
        "(if $B then $N else $N)", "choose($w -> $N, 1 -> $N)", "choose(abs($N) -> $N, 1 -> $v)",
        "(let h# = $H; $N[H h#|N h#])", "(let h# = $H; $N[H h#] + $N[H h#])", "(let x# = $N; $N[N x#])",
        "sum($H)", "size($H)", "max($H)", "min($H)", "count($H, $t)", "count($H, $t)", "count($H, $c $N + 0)",
        "count($H, in $H)", "distinct($H)", "distinct($H, $t)", "nth($H, $k + 1)", "largest_set($H)",
        "sets($H)", "longest_straight($H)", "beats($H, $H)", "$n$dcs$f", "$n$d$mcs>=2f1", "{$N, $N}cs>=2",
        "mean($N + d2)", "var($N * d2)", "P($B or d3 == 1)", "count(draw($k, {\"a\": 2, \"b\": 3, \"c\"}), $l)",
    ]),
    ('H', &[
        "$n$d", "$n$d$m", "$n$d$m", "$n$d$m$m", "(d3 - 1)$d", "(d2)$d$m", "$nd(d3)", "(size($H))$d", "{$N, $N}",
        "{$N, $N, $v}$e", "{$N: $k, 1..2}", "$nd{$N, $v: $w}", "pool($H, $H)", "pool($n$d, $n$d)", "repeat($k, $N)",
        "$nd{1..2, d2}ro1", "2d{0..d2: d2}", "repeat(d2, $N)", "draw($k, {1..3: 2})", "draw(d2, {-1, 0.5: 3, 2: 2})", "draw(min(2, $k), pool($H, {1, 2}))",
        "(let h# = draw(2, {1..3: 2}); $H[H h#|H draw(2, without({1..3: 2}, h#))])",
        "keep($H, $t)", "keep($H, $c $N + 0)", "highest($H, $k)", "lowest($H, $k)", "highest($H, d2)", "without($H, $H)",
        "(if $B then $H else $H)", "choose(1 -> $H, $w -> $H)", "$n$dkh(count($H, $t))", "$n$dro<=($N + 0)",
    ]),
    ('e', &["kh$k", "kl$k", "dh$k", "dl$k", "min2", "max2"]),
    ('m', &["$e", "$e", "$e", "$e", "ro$f", "ro$f", "xo", "xo>=2", "p$f"]),
    ('B', &[
        "$n$d $c $v", "chance($p)", "$N $c $v", "$N $c $N", "$N $c $N", "$v <= $N < $N", "$N in $H", "$v not in $H",
        "odd($N)", "even($N)", "($B and $B)", "($B or $B)", "(not $B)", "($L == $l)", "(($N, $N) == ($v, $N))",
        "(if $B then $B else $B)", "chance(1 / (1 + abs($N)))",
    ]),
    ('L', &["$l", "d{$l: $w, $l}", "(if $B then $L else $L)", "choose(1 -> $L, $w -> $L)", "draw(1, {$l: 2, $l})"]),
];

/// Several readings of the same dice, or of hands from one deck. `A` adds up over the dice, and `D` is a deck.
#[rustfmt::skip]
pub const POOLS: Rules = &[
    ('P', &[
        "let a = $o; $Q[h a]", "let a = $o; $Q[h a]", "let a = $o; let b = $o; $Q[h a|h b|h pool(a, b)]",
        "let e = $D; let a = draw($j, e); let b = draw($j, without(e, a)); $Q[h a|h b|h b|h pool(a, b)]",
        "let e = $D; let a = draw(2, e); let b = draw($j, without(e, a)); let c = draw($j, $r); $Q[h a|h b|h c|h c]",
        "let e = $D; let a = draw(2, e); def b = draw($j, without(e, a)); $Q[h a|h b|h repeat(2, b)|h without(e, a)]",
        "let e = $D; let a = draw(2, e); let b = draw(2, without(e, a)); def f(k) = if k == 0 then $N[h a|h b] \
         else $A[h b] + f(k - d2); $Q[h a|h b|A f(2)]",
    ]),
    ('P', &["let x = $b; if x $c $v or x $c 300 + $v then $n$d else x $c 200.5", "$b $c $d * $v", "$v * ($b) $c 300"]),
    ('b', &["d1000", "d400 + $d", "d1001 - d2", "$d - d450"]),
    ('o', &["3$d", "4d3", "5d2", "4d4", "2$d", "3d6", "(d3)$d", "draw(3, $D)", "pool(2d3, 2$d)", "3d{1: 2, 2: 2, 3, 4, 5: 3}"]),
    ('D', &["{1..3: 2}", "{1..2: 3, 5}", "{0: 3, 1, 2: 2}", "{-1: 2, 0.5: 2, 2: 2}", "{1..6}"]),
    ('j', &["2", "1", "2", "d2", "(d2 - 1)"]),
    ('r', &["without(e, pool(a, b))", "without(without(e, b), a)", "without(e, a)", "without(e, b)"]),
    ('Q', &["$N", "$B", "$B", "($A, $A)", "($A, $A, $A)", "mean($N)", "mean($N)", "var($N)", "mean($N given $B)",
            "var($N given $B)", "$N given $B"]),
    ('N', &["$A", "$A", "$A + $A", "$A - $k * $A + $n$d", "$A * $A", "$A * $d", "$A / d3", "($A - $A)^2", "max($A, $A)",
            "(if $B then $N else $N)", "choose(1 -> $N, $w -> $A)", "repeat($j, $A + d2)", "(let x = d3; x * $A + x)"]),
    ('A', &["sum($H)", "sum($H)", "count($H, $t)", "count($H, $t)", "max($H)", "min($H)", "distinct($H)", "sets($H)",
            "largest_set($H)", "nth($H, 2)", "distinct($H, $t)"]),
    ('H', &["$h", "$h", "$h", "$h", "$h", "keep($h, $t)", "highest($h, 2)", "lowest($h, $j)", "pool($h, {2})"]),
    ('B', &["$A $c $A", "$A + $A $c $A + $v", "$A $c $v", "$v $c $A", "($B or $B)", "($B and $B)",
            "max($A, $A) $c $A"]),
];

/// Several ranks of the same unbounded totals.
#[rustfmt::skip]
pub const RANKS: Rules = &[
    ('P', &["let h = $o; $B and $B", "let h = $o; ($B, $B)", "let h = $o; $B given $B or min(h) > 1"]),
    ('o', &["2d$s!!", "3d3!!", "{d2!, d3!, d3!}", "{d4!, 2d2!}"]),
    ('B', &["max(h) $c $v + 3", "min(h) $c $v", "nth(h, 2) $c 4", "count(h, $c $v) == $k"]),
];

/// Explosions and rerolls without end, anywhere in a bounded program. Many such programs have no exact answer.
#[rustfmt::skip]
pub const WILD: Rules = &[
    ('m', &["$x", "$x", "$x", "rr$f"]),
    ('H', &["$n$d$x", "$n$d$x", "$n$d$x$e", "$n$d$e$x", "$n$d$x$m"]),
    ('N', &["$n$d$x", "$d$x", "$d$x", "$n$d$x$e", "$n$d$xcs$f"]),
    ('x', &["!", "!", "!!", "!!", "!p", "!1", "!!1", "!>=3", "!!>=3"]),
];

/// Stopping rules and cycles, anywhere in another program.
#[rustfmt::skip]
pub const LOOPS: Rules = &[
    ('P', &[
        "let r# = $O until $U[R r#]; $P[H r#|N sum(r#)|N last(r#)|N streak(r#)|H last(r#, 2)|H last(r#)]",
        "let r# = $O until $U[R r#] or size(r#) == $s; $P[H r#|N sum(r#)|N last(r#)|H last(r#, $k)]",
        "def f# = if $B or chance(1/2) then $N else $N + f#; $P[N f#]",
        "def f# = (let x# = $O; if x# $c $v or chance(1/2) then $N[N x#] else f#); $P[N f#]",
        "def f#(k#) = if k# <= 0 then $N else $N[N k#] + f#(k# - $g); $P[N f#($k)|N f#(d3)]",
        "def f#(h#) = if chance(1/2) or $B[H h#|N h#] then h# else f#(highest($H[H h#], 2)); $P[H f#($n$d)]",
        "let x# = $N; def f#(k#) = if k# == 0 or x# $c $v then $N[N x#] else $N[N x#] + f#(k# - d{0, 1}); $P[N f#($k)|N x#]",
        "let h# = $H; def f# = if $B[H h#] or chance(1/2) then $N[H h#] else -f#; $P[N f#|H h#]",
        "def f#(h#, k#) = if k# == 0 then $N[H h#] else f#(if $B[H h#] then h# else $H, k# - d{0, 1}); $P[N f#($H, $k)]",
        "def f#(k#) = if k# == 0 then $N else (let x# = $N; max(x#, mean(f#(k# - 1)))); $P[N f#($k)]",
    ]),
    ('N', &["(let r# = $O until $U[R r#]; $N[H r#|N sum(r#)|N last(r#)|N streak(r#)])"]),
    ('H', &["(let r# = $O until $U[R r#]; $H[H r#|H last(r#, 2)|H keep(r#, >= 2)])"]),
    ('O', &["$d", "$d", "$d", "$n$d", "$d$m", "2$d$e", "$N", "$H"]),
    ('U', &["last($R) $c $v", "last($R) $c $N + 0", "size($R) >= $N", "sum($R) >= $v + 2", "count($R, $t) >= $s",
            "distinct($R) == $s", "streak($R) == 2", "largest_set(last($R)) == 2", "$v in $R", "chance(1/2)",
            "($U or $U)", "($U or $B)", "($U and $B)"]),
    ('g', &["d2", "d3", "1", "d2!", "d{0, 1}", "d3!!", "2d2kh1"]),
];

/// The questions about explosions that are promised an exact answer. `E` is a total that only grows.
#[rustfmt::skip]
pub const EXPLODING: Rules = &[
    ('P', &[
        "$E", "$E $c $v + $v", "mean($E)", "var($E)", "mean($E - $E)", "var($v * $E - $E)", "$E $c $E", "$K $c $v + $v",
        "mean($K)", "$K", "let x = $E; x given x <= 9", "let x = $E; mean(x given x > $v)", "let x = $E; x % $s",
        "let x = $E; let y = $E; if x == 1 and y < 3 then $l else if max(x, y) < 6 then $l else $l",
        "let x = $E; $v <= x < 7 or x == 9", "min($E, $v + 4)", "-$E", "let h = $nd$s!; count(h, 1) >= $k and h < 9",
        "let h = 3d$s!!; (count(h, $c $v), count(h, >= 5))", "let x = $K; x < $v or x > 6", "max($o, $o, $d) $c $v + 3",
    ]),
    ('E', &["$o", "$o", "$o", "$o", "($E + $E)", "($E + $n$d)", "($s * $E)", "repeat(d2, $E)", "$nd$s$xcs>=2",
            "(if $d >= 2 then $E else $k)", "size($nd$s!)", "(d2)d$s$x"]),
    ('K', &["$nd$s$x$e", "{$o, $o}kh1", "max($o, $o)", "min($o, $o)", "highest(pool($o, $o), $k)", "nth($o, 2)"]),
    ('o', &["$nd$s$x", "d$s$x", "d{1, 2, 2, 5}$x", "$nd$sro1$x", "$nd4rr1$x", "2d$skh1$x", "$nd4!>=3", "d4!!>=3"]),
    ('x', &["!", "!", "!!", "!!", "!p", "!1", "!!1"]),
    ('e', &["kh$k", "kh$k", "kl$k", "dl1", "dh1"]),
];

/// `U` is a stopping rule, and `A` what is asked afterwards. Half the rules are cut short, so that they can be listed.
#[rustfmt::skip]
pub const STOPPING: Rules = &[
    ('P', &[
        "let r = $o until $U; $Q",
        "let r = $o until $U or chance(1/2); $Q",
        "let r = $o until $U or size(r) == $k + 3; $Q",
        "let r = $o until $U or size(r) >= $k + 2; $Q",
        "let r = $o until size(r) > 3 or $U; $Q given $U",
        "let x = d2; let r = $o until $U[v x|k x]; $Q[v x|k x]",
        "def f(x) = (let r = $o until $U[v x|k x] or size(r) == 3; $A[v x]); f(d2) + f(1)",
        "def f(x) = if x == 0 then 0 else (let r = d2 until $U; if $U then $k + f(x - 1) else x); f(2)",
        "let r = $z until ends(r, \"$y$y$y\") or ends(r, \"$y$y\"); (ends(r, \"$y$y\"), count(r, \"H\") $c $k)",
    ]),
    ('Q', &["$A", "$A", "$A", "$U", "$U", "mean($A)", "var($A)", "($A, $A)", "$A + $A", "mean($A given $U)"]),
    ('A', &["size(r)", "last(r)", "sum(r)", "count(r, $t)", "distinct(r)", "distinct(r, $t)", "streak(r)", "max(r)",
            "min(r)", "last(r, 2)", "size(r) % $s", "largest_set(r)", "highest(r, 2)", "max(last(r))", "nth(r, 2)",
            "sets(r)", "longest_straight(r)", "sum(keep(r, $t))", "count(r, 1) - count(r, 2)", "count(r, == last(r))"]),
    ('U', &[
        "last(r) $c $v", "last(r) == $k", "odd(last(r))", "last(r) in {1, $v}", "sum(r) >= $v + 2", "sum(r) % $s == 0",
        "abs(sum(r)) >= 2", "count(r, $t) $c $k", "count(r, $t) >= 2", "distinct(r) == $s", "distinct(r, $t) >= $k",
        "streak(r) == 2", "ends(r, $k, $k)", "ends(r, 1, $k, 1)", "(size(r) > 1 and last(r) $c previous(r))",
        "sum(last(r, 2)) $c $v", "distinct(last(r, 3)) == $s", "abs(count(r, 1) - count(r, 2)) == 2", "even(size(r))",
        "largest_set(r) == 2", "count(r, last(r)) $c $s", "sets(r) >= $k", "sets(last(r, 3)) == 1",
        "max(r) - min(r) >= $k", "$k in r", "largest_set(last(r)) == 2", "last(r) >= $d",
        "(size(r) > 1 and max(previous(r)) $c min(last(r)))", "min(count(r, 1), count(r, 2)) >= $k", "$A $c $A",
        "$A $c $v", "($U or $U)", "($U or $U)", "($U and $U)", "(not $U)",
    ]),
    ('o', &["d2", "d3", "d2", "d3", "d4", "2d2", "dF", "d{1: 2, 2, 3}", "d{-1, 1}", "d{0.5, 1}", "2d3kh1", "d2!", "d3!!",
            "d2 * d2", "chance(1/3)"]),
    ('z', &["coin", "d{\"H\": 2, \"T\"}"]),
    ('y', &["H", "T"]),
];

/// Recipes that call themselves in cycles. `T` ends by calling, perhaps with a reward.
#[rustfmt::skip]
pub const CYCLES: Rules = &[
    ('P', &[
        "def f(k) = if k <= 0 or k >= 4 then $z else $T; def g(k) = $T; $Q",
        "def f(k) = if k <= 0 or k >= 3 or chance(1/2) then $z else $T; def g(k) = if odd(k) then $T else $z; $Q",
        "let x = d2; def f(k) = if k <= 0 or k > x + 1 then $z else $T[k x]; def g(k) = f(k - x); $Q[k x]",
    ]),
    ('Q', &["f(2)", "f(d3)", "mean(f(2))", "var(f(1))", "f(2) $c $v", "f(1) + f(2)", "f(2) % $s",
            "let y = f(2); y given y $c $v", "let y = f(1); mean(y given y < 5)", "max(f(1), f(2)) <= $v", "g(1)"]),
    ('T', &["f(k - 1)", "f(k + $j)", "f(k + $j)", "f(d4 - 1)", "g(k + d2)", "$u + $T", "($T) + $u", "choose($w -> $T, 1 -> $T)",
            "(if $d $c k then $T else $T)", "(let j = d3; if j == k then $z else j + f(k + 2 - j))", "$z"]),
    ('j', &["d{-1, 1}", "dF", "d{-1: 2, 1}", "d3 - 2", "d{-2, 1}", "d2"]),
    ('u', &["1", "$k", "d2", "k", "chance(1/2)", "0.5", "d2!"]),
    ('z', &["0", "k", "$v", "(k > 0)", "d2"]),
];

/// Named rolls and counters in small whole numbers, which are compiled. `T` ends a recipe's body, and `D` has enough
/// faces to be taken all at once.
#[rustfmt::skip]
pub const WHOLE: Rules = &[
    ('P', &[
        "let a = $d; let b = $D; $Q[N a|N b|N a|N b]", "let a = $d; let b = $D; $Q[N a|N b] given a $c b",
        "let a = $d; let b = $d; let c = $D; $Q[N a|N b|N c]",
        "let g = 2$d; let h = 2$d; $Q[N max(g)|N min(g)|N sum(h)|N count(h, $t)|N largest_set(h)]",
        "def f(n, x) = if n <= 0 then $N[N x] else $T[N x|N n]; $A[N f(2, $v)|N f(d3, d2)]",
        "def f(n, x) = if n <= 0 then $B[N x] else $Y[N x|N n]; f(3, $v)",
        "let r = d$s + d48 until sum(r) $z; $A[N size(r)|N sum(r)|N count(r, $t)]",
        "let r = d45 until sum(r) $z; $A[N size(r)|N sum(r)|N count(r, > 20)]",
    ]),
    ('D', &["d12", "d13 - 6", "d{0..12: 2, 20}", "d12 / 2", "d14 * 10^7"]),
    ('Q', &["$N", "$B", "$B", "$N + $N", "($N, $B)", "mean($N)"]),
    ('A', &["$N", "$N", "mean($N)", "var($N)", "$N $c $v"]),
    ('z', &[">= 50", "> 30 or last(r) < 9", ">= 60 and size(r) > 2"]),
    ('N', &[
        "$v", "$d", "($N + $N)", "($N - $N)", "($N * $N)", "($N // $N)", "($N % $N)", "($N / $N)", "($N)^$k", "(-$N)",
        "abs($N)", "floor($N / $s)", "ceil($N / 2)", "min($N, $N)", "max($N, $N)", "($B + $N + $N)",
        "(if $B then $N else $N)", "(let y# = $N; $N[N y#] - y#)", "choose(abs($N) -> $N, $w -> $N)",
    ]),
    ('B', &[
        "$N $c $v", "$N $c $N", "$N $c $N", "($B and $B)", "($B or $B)", "(not $B)", "odd($N)", "even($N)",
        "$N in {1, $v}", "max($N, $N) $c $v", "chance($p)", "chance(abs($N) / 20)",
    ]),
    ('T', &[
        "f(n - 1, $N)", "f(n - d2, $N)", "$N + ($T)", "$N - ($T)", "(if $B then $T else $T)", "(if $B then $N else $T)",
        "choose($w -> $T, 1 -> $T)", "(let y# = $N; $T[N y#])", "f(n - d{0, 1}, x)", "f(n - 1, x + $d)",
    ]),
    ('Y', &["f(n - 1, $N)", "(not $Y)", "($B and $Y)", "($B or $Y)", "choose(n -> $Y, 1 -> f(n, x))"]),
];

/// One cycle against another. With a symbol in its weights, one such formula can take many minutes.
pub const RIVALS: Rules = &[('Q', &["f(1) > f(2)"])];

/// Weights that hold the symbol `p`, to add to another grammar.
#[rustfmt::skip]
pub const SYMBOLIC: Rules = &[
    ('p', &["p", "p", "1 - p", "p / 2", "p^2", "1 / (1 + p)"]),
    ('w', &["p", "p", "1 - p", "2 * p", "p"]),
    ('d', &["d{1: p, 2: 1 - p}", "d{1: p, 2, 3}", "d{0: p, 1: p, 3}", "d{1: p, 2: 1 - p}", "d{1: 1 - p, 2: p^2, 3}"]),
    ('o', &["d{1: p, 2: 1 - p}", "d{1: p, 2, 3}", "d{-1: p, 1: 1 - p}", "chance(p)", "d{1: p, 2: 1 - p}"]),
    ('j', &["d{-1: p, 1: 1 - p}", "d{-1: p, 0, 1}", "d{-1: p, 1}"]),
];

/// Recurrences in one counter, which starts from the symbol `p`. `a` is positive, and `b` is not negative.
/// `W` is a condition on the counter, and `M` a number that changes course with it.
#[rustfmt::skip]
pub const RECURRENCES: Rules = &[
    ('P', &[
        "def f(k) = if k == 0 then true else choose($a -> f(k - 1), $b -> f(k), $b -> false); P(f(p))",
        "def f(k) = if k <= 0 then false else choose($a -> f(k - 1), $b -> f(k), $b -> true); f(p)",
        "def f(k) = k == 0 or (chance(($a) / ($a + $b + 4 * p + k^2)) and f(k - 1)); P(f(p))",
        "def f(k) = if k == 0 then $k else $u + choose($a -> f(k - 1), $b -> f(k)); mean(f(p))",
        "def f(k) = if k == 0 then 0 else $u + choose($a -> f(k - 1), $b -> f(k)); var(f(p))",
        "def f(k) = if k == 0 then $k else choose($a -> $u + f(k - 1), $b -> $u + f(k), $b -> $u); mean(f(p))",
        "def f(k) = if k == 1 then 1 else if chance(1 / k) then $u + f(k - 1) else f(k - 1); mean(f(p))",
        "def f(k) = if k == 0 then $k else ($b) * f(k - 1) + $u; mean(f(p))",
        "def f(k) = if k == 0 then 0 else if $d >= 2 then $u + f(k - 1) else $u + f(k); mean(f(p + $k))",
        "def f(k) = k == 0 or (chance(if $W then 1/2 else 1 / (1 + $b)) and f(k - 1)); f(p)",
        "def f(k) = if k == 0 then $k else (if $W then $u else $u) + f(k - 1); mean(f(p))",
        "def f(k) = if k <= $k then $k * k else (if $W then $u else $u) + f(k - 1); var(f(p))",
        "def f(k) = if k == 0 then 0 else if $W then $u else $u + f(k - 1); mean(f(p))",
        "def f(k) = if k <= 0 then $k else $M + $k * f(k - 1); f(p - $k) * (p + 1) - f(p)",
        "def f(k) = if k == 0 then 0 else chance(k / p) + f(k - 1); p + mean(f(p)) * $k",
        "def f(k) = if k == 0 then 0 else $M + f(k - 1); def g(j) = if j == 0 then $k else f(j) + g(j - 1); g(p)",
        "def f(k) = if k == 0 then 0 else 1 + p * f(k - 1) / (1 + $k); f(p)",
    ]),
    ('W', &["k > $k", "k == $k", "k != 4", "k < 5", "2 * k >= 7", "k > 1 and k < 5", "k == 2 or k == 6", "k < 5 and odd(k)"]),
    ('M', &["min(k, 3)", "max(k, 4)", "abs(k - $k)", "(k >= 3)", "k * (k == 2)"]),
    ('a', &["k", "1", "2", "p", "k + 1", "2 * k", "2 * k - 1", "k^2", "p + k", "p - k + 1", "k * (k + 1)", "1 / k"]),
    ('b', &["1", "0", "p - k", "p", "k", "$a", "2 * (p - k)", "k - 1"]),
    ('u', &["1", "k", "2", "d2", "0", "p", "k^2", "1 / k", "d6!"]),
];

/// Comprehensions, `match`, tuples and the functions of numbers, anywhere in a bounded program. `T` is a pair.
#[rustfmt::skip]
pub const STRUCTURES: Rules = &[
    ('P', &["let (a#, b#) = $T; $P[N a#|N b#]", "def f#((a#, _), x#) = $N[N a#|N x#]; $P[N f#($T, $N)]"]),
    ('Q', &["$T", "mean($T)", "median($N)", "quantile($N, $p)", "(let x# = $N; 0) + cov($N, $N)"]),
    ('T', &["($v, $N)", "$nd{(1, 0), (0, 1), (1, 2)}", "($T + $T)", "($T - $T)", "($N * $T)", "(-$T)", "($T / $s)",
        "sum(($N[N x#], x#) for x# in $H)", "(if $B then $T else $T)", "repeat($k + 1, $T)"]),
    ('H', &["{$N[N x#] for x# in $H}", "{$N[N x#] for x# in $H}", "{x# for x# in $H if $B[N x#]}", "{x# % $s for x# in $H}",
        "{$N[N x#|N y#] for x# in 1..2, y# in $H}", "{sum(g#) for g# in subsets($H, $k)}", "{sum(g#) for g# in combinations($H, $k)}",
        "{b# for (_, b#) in 2d{(1, 0), (0, 1), (1, 2)}}",
        "{x#: $k for x# in $H}", "{x# for x# in 1..$N}"]),
    ('N', &["sum($N[N x#] for x# in $H)", "max($N[N x#] for x# in $H)", "min($N[H g#|N g#] for g# in subsets(2$d))",
        "size({x# for x# in $H if $B[N x#]})", "product($H)", "clamp($N, 1, 3)", "factorial(abs(floor($N)) % 5)",
        "binomial($N, $k)", "harmonic($s, $k)", "sqrt(($N)^2)", "match($N, $c $v -> $N, odd -> $N, else -> $N)",
        "match($n$d, in 1..2 -> $N, > 2 -> $v, <= 0.5 -> 0)", "(let (a#, _) = $T; a#)"]),
    ('B', &["any($B[N x#] for x# in $H)", "all($B[N x#] for x# in $H)", "($T == $T)", "stops($N)"]),
];

/// Maps of pools that are read in other ways too.
#[rustfmt::skip]
pub const MAPS: Rules = &[
    ('H', &["{$u for x in $h}", "{$u for x in $h}", "{$u for x in $h if x $c $v}", "{$u for x in highest($h, 2)}",
        "{x * count($h, x) for x in 1..3}", "{x for x in 0..3 if count($h, x) $c $k}", "{x for x in $h if count($h, x) >= 2}",
        "{y % 2 for y in {$u for x in $h}}", "highest({$u for x in $h}, $j)", "{x for x in $h if x < max($h)}",
        "{x for x in 1..4 if x in $h}", "{x + d2 for x in $h}"]),
    ('A', &["sum($u for x in $h)", "max(x * count($h, x) for x in 1..4)", "min(count($h, x) for x in $h)", "product($H)",
        "(let (m, n) = sum((x, x * x) for x in $h); n - m)"]),
    ('B', &["all(count($h, x) <= $k for x in 1..3)", "any(x $c $v for x in $h)"]),
    ('u', &["x // 2", "x % 2", "-x", "x * x", "abs(x - 2)", "(x >= 2)", "4 - x", "min(x, 2)"]),
];

/// Cards that are turned one at a time.
#[rustfmt::skip]
pub const DECKS: Rules = &[
    ('P', &["let r = deal($D) until $U or size(r) == 4; $Q", "let r = deal($D) until $U; $Q",
        "let h = draw(1, $D); let r = deal(without({1..3: 2}, h)) until $U or size(r) == 3; $A + h",
        "let r = deal({(x, y) for x in 1..3, y in {$l, \"z\"}}) until (let (x, _) = last(r); x $c 2); (size(r), last(r))"]),
    ('D', &["{1..3: 2}", "{1..2: 3, 5}", "{0: 3, 1, 2: 2}", "{1..5}", "{1: 4, 2, 3}"]),
    ('Q', &["$A", "$A", "mean($A)", "var($A)", "($A, $A)", "$U", "mean($A given $U)"]),
    ('A', &["size(r)", "last(r)", "sum(r)", "count(r, $t)", "distinct(r)", "streak(r)", "max(r)", "largest_set(r)", "last(r, 2)",
        "sum(x * x for x in r)"]),
    ('U', &["last(r) $c $v", "odd(last(r))", "sum(r) >= $v + 2", "distinct(r) == $s", "count(r, $t) >= 2", "streak(r) == 2",
        "largest_set(r) == 2", "(size(r) > 1 and last(r) $c previous(r))", "any(x $c $v for x in r)", "($U or $U)", "chance(1/2)"]),
];

/// Tuples whose parts have no bound.
#[rustfmt::skip]
pub const TUPLES: Rules = &[
    ('P', &["def f = match(d4, 1 -> $u + f, 2 -> $u - f, else -> $u); $Q[T f]", "def f = if d3 == 1 then 0 else $u + f; $Q[T f]",
        "def f(t) = if d2 == 1 then t else f(t + $u); $Q[T f($u)]", "let r = $o until $U; $Q[T sum(r)]", "$Q",
        "def f(k) = if k <= 0 then (0, 0) else $o + f(k - d2); $Q[T f($s)]"]),
    ('Q', &["mean($T)", "(let (a, b) = $T; a $c $v)", "(let (a, b) = $T; a $c $v and b $c $k)", "(let (a, b) = $T; var(a + b))",
        "(let (_, b) = $T; b % 2)", "$T == $u"]),
    ('T', &["(d2!, $k)", "($T + $T)", "($k * $T)", "($T + $o)", "repeat(2, $T)", "(d3!, d2)"]),
    ('u', &["(1, 0)", "(0, 1)", "(1, 1)", "(2, d2)", "(0, 0)"]),
    ('o', &["d{(1, 0), (0, 1)}", "d{(1, 1), (2, 0), (0, 1)}"]),
    ('U', &["chance(1/2)", "size(r) == 3", "last(r) == (0, 1)", "(let (a, b) = sum(r); a >= 2 or b >= 3)"]),
];

/// Recipes that need their own results.
#[rustfmt::skip]
pub const CIRCULAR: Rules = &[
    ('P', &["def f = if $i then $T else $z; $Q", "def f = if $i then $T[F g] else $z; def g = choose(1 -> $T, 5 -> $z); $Q"]),
    ('Q', &["mean(f)", "var(f)", "f $c $v + 2", "min(f, 4)", "mean(min(f, 6))", "mean(max(f, 3))", "P(f + d2 > 4)", "stops(f)"]),
    ('i', &["d12 == 1", "chance(1/10)"]),
    ('T', &["2 * $F", "2 * $F + $k", "$F / 2", "$F + $F", "3 * $F / 2 - 1", "repeat(d2, $F)", "max($F, $F)", "(let x = $F; x + x)", "-2 * $F"]),
    ('z', &["1", "d2", "$k", "d3 - 1"]),
    ('F', &["f"]),
];

/// Goes with [`CIRCULAR`]. Only equations solve these, so they have no bounds by parts.
#[rustfmt::skip]
pub const REROLLS: Rules = &[
    ('P', &["def f = $e; $Q", "def f = $e; mean(f)"]),
    ('e', &["max($d, mean(f) - 1/2)", "min($d, mean(f) / 2 + 1)", "max($d, $d - 1, mean(f) * 3/4)",
        "(let x = $d; if x >= mean(f) - 1 then x else f - 1)", "max(x + mean(f) / (x + 1) for x in 2d3)"]),
];

#[rustfmt::skip]
pub const DIVISORS: Rules = &[
    ('P', &["$N", "is_prime($N)", "let h = $H; gcd(h) * lcm(h) + sum(h)"]),
    ('N', &["$nd$s", "$v", "gcd($N, $N)", "lcm($N, $N, $k)", "gcd($H)", "lcm($H)", "($N - $N)", "is_prime($N)"]),
    ('H', &["$nd$s", "2d{-4, 0, 6, 9}"]),
];

/// Dice with symbols for sides. `z` is a size, and `b` a bound.
#[rustfmt::skip]
pub const SIDES: Rules = &[
    ('P', &["$Q", "let h = $H; $Q[H h|N h]", "let x = d($z); let y = d($z); $Q[N x|N y]", "let h = $H; $Q[H h] given $B[H h]"]),
    ('Q', &["$B", "$B", "mean($N)", "var($N)", "min($N, 2)", "P($B) * $z"]),
    ('H', &["$jd($z)", "$jd($z)", "highest($H, $k)", "lowest($H)", "pool(d($z), d3)", "keep($H, $u)", "{x# // 2 for x# in $H}", "2d($z)ro1"]),
    ('N', &["d($z)", "d($z)", "max($H)", "min($H)", "sum($H)", "count($H, $u)", "distinct($H)", "largest_set($H)", "nth($H, 2)",
        "($N + $N)", "($N - $N)", "abs($N - $b)", "max($N, $N)", "($N % $s)", "($N // 2)", "(2 * $N)", "(if $B then $N else $b)", "d$s",
        "d{0..$z}", "longest_straight($H)", "beats($H, $H)", "d($z)rr1"]),
    ('B', &["d($z) $c $b", "$N $c $N", "$N $c $b", "odd($N)", "$N % 3 == 1", "($B and $B)", "($B or $B)", "$b in $H"]),
    ('u', &["$c $b", "odd", "1"]),
    ('b', &["1", "2", "3", "n", "n - 1", "n / 2", "m", "5"]),
    ('z', &["n", "n", "n", "n + 1", "2 * n", "m"]),
    ('j', &["2", "2", "3"]),
];

/// Symbols for numbers of dice.
#[rustfmt::skip]
pub const COUNTS: Rules = &[
    ('P', &["$Q", "$Q", "let h = $h; $Q[h h]", "let h = $h; mean($N[h h] given $B[h h])"]),
    ('Q', &["$B", "$B", "mean($N)", "var($N)", "min($N, 2)"]),
    ('h', &["($z)d$s", "($z)d$s", "($z)$d", "repeat($z, chance(p))", "repeat($z, max(2d2))", "($z)d2!", "($z)d3ro1", "($z)d(m)"]),
    ('N', &["sum($h)", "max($h)", "min($h)", "count($h, $t)", "count($h, $t)", "distinct($h)", "sum(highest($h, 2))", "nth($h, 2)",
        "($N + $N)", "($N % $s)", "sum(x * x for x in $h)", "(count($h, 1) * $z)"]),
    ('B', &["count($h, 1) $c $b", "$N $c $b", "$N $c $b", "odd($N)", "($B and $B)", "2 in $h", "largest_set($h) >= $s", "$N $c $N"]),
    ('b', &["0", "1", "2", "3", "n", "n - 1", "m"]),
    ('z', &["n", "n", "n", "n + 1", "2 * n", "n - 1"]),
];

/// Symbols in an `until`.
#[rustfmt::skip]
pub const RULES: Rules = &[
    ('P', &["let r = d($z) until $U; $Q", "let r = d($z) until $U; $Q", "let r = $o until $W; $Q", "let r = d($z) until $U; mean($A given $U)"]),
    ('Q', &["mean($A)", "mean($A)", "var($A)", "$A $c $b", "odd($A)", "$U"]),
    ('A', &["size(r)", "size(r)", "last(r)", "sum(r)", "count(r, $u)", "distinct(r)", "distinct(r, $u)", "streak(r)"]),
    ('U', &["last(r) == 1", "last(r) $c $b", "odd(last(r))", "last(r) % 3 == 0", "distinct(r) == $b", "count(r, $u) == $s", "streak(r) == $s",
        "ends(r, 1, $k)", "largest_set(r) == 2", "size(r) == $s", "sum(r) >= $s", "($U or $U)", "($U and $U)", "chance(1/2)"]),
    ('W', &["size(r) == n", "count(r, 1) >= n", "streak(r) == n", "sum(r) >= n", "abs(sum(r)) >= n", "($W or $U)"]),
    ('o', &["d2", "d3", "dF", "d{-1, 1}", "d{0: 1 - p, 1: p}"]),
    ('u', &["odd", "1", "$c $b"]),
    ('b', &["1", "2", "n", "n", "n - 1", "m", "3"]),
    ('z', &["n", "n", "n + 1", "2 * n", "3 * n"]),
];

/// Recurrences of any order, with symbols for their starts and walls.
#[rustfmt::skip]
pub const WALLS: Rules = &[
    ('P', &["def f(k) = if k <= $e then $x else $T[M k - $g]; $Q[F f($z)]", "def f(k) = if k >= $z then $x else $T[M k + $g|M k + $g|M 0]; $Q[F f($k)]",
        "def f(k) = if k <= 0 then $x else if k >= $z then $x else $T[M k + $i]; $Q[F f($a)]",
        "def f(k) = if k == -$e or k == n then k == n else $C[M k + d{-1, 1}|M k + dF]; f($a)",
        "def f(k, j) = if k <= 0 then j else $y + choose($w -> f(k - $g, j), 1 -> f(k - 1, 1 - j)); $Q[F f($z, 0)]"]),
    ('Q', &["mean($F)", "mean($F)", "var($F)", "$F $c $k"]),
    ('T', &["$C", "$y + $C", "$y + $C", "(if k == 3 then 5 else 1) + $C", "$C / 2"]),
    ('C', &["f($M)", "choose($w -> f($M), 1 -> f($M))", "choose(p -> f($M), 1 - p -> f($M))", "choose(2 -> f($M), 1 -> f(k), 1 -> 0)"]),
    ('g', &["1", "2", "d2", "d2", "d3", "d{0, 1}"]),
    ('i', &["d{-1, 1}", "dF", "d{-1, 1: 2}", "d{-1, 2}", "1", "-1"]),
    ('x', &["0", "1", "k", "d2"]),
    ('y', &["1", "1", "k", "d2", "n"]),
    ('e', &["0", "0", "1", "2"]),
    ('a', &["m", "m", "1", "2"]),
    ('z', &["n", "n", "n", "n + 1", "2 * n", "9"]),
];

/// Shuffles and lists, short enough for every order to be played. `X` is a list of four, and `i` a position in it.
#[rustfmt::skip]
pub const ORDERS: Rules = &[
    ('P', &["let p = $X; $Q", "let p = $X; $Q", "let p = $X; $Q given $B", "let p = $X; let x = $N; $Q[N x]",
        "let p = $X; let q = $X; let y = q[$i]; let g = q[2..4]; $Q[N y|H g]", "let p = $X; let h = p[$i..4]; $Q[H h]",
        "def f(h) = max(h) + distinct(h); let p = $X; f(p[1..2]) $c f(p[$i..4]) + $N",
        "def f(k) = if k <= 0 then 0 else k + f(k - d2); let p = $X; f(p[$i]) + $N",
        "let p = d3 until size(p) == 4; $Q", "let p = shuffle(1..4); $Q[H cycles(p)|H cycles(p)]",
        "let p = [1, 2, 3, 4]; $Q[H cycles(shuffle(1..5))]", "let p = [1, 2, 3, 4]; max(shuffle($D)[2..3]) + shuffle($D)[$i] + sort(3d3)[d3]",
        "let p = [1, 2, 3, 4]; def step(s) = (s + $N[N s]) % 3; after($k, step, $k)",
        "let p = [[0.5, 0.5, 0], [0, 1/3, 2/3], [1/4, 1/4, 1/2]]; after($k, p, d3) + pick(p[d3])"]),
    ('X', &["shuffle($D)", "shuffle($D)", "shuffle($D)", "[d3 for i in 1..4]", "[d2, d3, $v, d2 + 1]", "sort(4d3)",
        "[x + d2 for x in shuffle(1..4)]", "[d(i) for i in 1..5 if i != 3]", "shuffle(pool(2d3, {1, 2}))"]),
    ('D', &["1..4", "1..4", "{1: 2, 2: 2}", "{1, 2: 2, 4}", "{0: 3, 1}"]),
    ('i', &["1", "2", "3", "4", "1", "2", "d4"]),
    ('Q', &["$N", "$B", "mean($N)", "mean($N + $N)", "var($N)", "($N, $B)", "[$N, $N]", "p[$i..4]"]),
    ('N', &["p[$i]", "p[$i]", "$v", "($N + $N)", "($N - $N)", "($v * $N)", "($N / $s)", "(if $B then $N else $N)",
        "sum($H)", "max($H)", "min($H)", "count($H, $t)", "distinct($H)", "size($H)", "highest($H, 2)", "d(1 + abs(p[$i]))",
        "sum(p[i] == i for i in 1..4)", "sum(p[i] != (i + 1) // 2 for i in 1..4)", "sum((let y# = p[i#]; $N[N y#|N i#] + y#) for i# in 1..4)",
        "sum($N[N x#] for x# in $H)", "sum(p[i] $c p[j] for i in 1..4 for j in i + 1..4)", "[5, 0, 2, 7][1 + floor(p[$i]) % 4]",
        "p[1 + floor(p[$i]) % 4]", "(if 2 in p then position(p, 2) else 0)", "choose(1 + abs(p[$i]) -> $N, 1 -> $v)",
        "d{k: k / 2 for k in 1..3}", "[1: 3, 0: 5][odd($N)]", "max(x for x in $H if x $c $v)"]),
    ('B', &["$N $c $N", "$N $c $v", "($B and $B)", "($B or $B)", "$v in $H", "$N not in $H", "chance(1 / (1 + abs(p[$i])))",
        "all(p[i] $c p[i + 1] for i in 1..3)", "any(p[i#] $c $N[N i#] for i# in 1..4)", "p[1..2] $c p[3..4]",
        "(p[1], p[2]) $c (p[3], $v)", "all(x $c $v for x in $H)"]),
    ('H', &["p[1..2]", "p[2..4]", "p[1..$i]", "p[3..4]", "pool(p)", "keep($H, $t)", "pool($H, $H)", "{x % 2 for x in $H}",
        "sort($H)", "without($H, $H)"]),
];

/// Many names for small rolls, each used in several places.
#[rustfmt::skip]
pub const EVENTS: Rules = &[
    ('P', &["let a = $b; let b = $b; let c = $b; let x = $x; let e = $B; let y = $N; let f = $B[B e|N y]; $Q[B e|B f|N y]"]),
    ('b', &["chance($p)", "d3 $c 2", "chance(1/3)"]),
    ('x', &["d3", "d{0, 1: 2}", "(if a then d2 else 3)", "match((a, b), (true, true) -> d2, _ -> 0)"]),
    ('Q', &["$B", "$N", "$B given $B", "$N given $B and $B", "($B, $N)", "mean($N)", "P($B given $B)"]),
    ('B', &["a", "b", "c", "$b", "not $B", "($B and $B)", "($B or $B)", "($B or $B or $B)", "$N $c $k", "($B) != ($B)",
        "($B) + ($B) + ($B) >= 2", "(if $B then $B else $B)", "chance(if $B then $p else $p)"]),
    ('N', &["x", "$k", "d2", "$N + $N", "max($N, $N)", "(if $B then $N else $N)", "match($N, 1 -> $N, _ -> $N)", "6 // ($N)"]),
];

/// A hand of cards with ranks and suits.
#[rustfmt::skip]
pub const SUITS: Rules = &[
    ('P', &["let h = draw($h, $D); let rs = {r for (r, _) in h}; let ss = {s for (_, s) in h}; $Q"]),
    ('h', &["3", "2", "4"]),
    ('D', &["{(r, s) for r in 1..3, s in 1..2}", "{(r, s) for r in 1..3, s in 1..3}", "{(r, s) for r in 1..4, s in 1..2 if r > s}",
        "{(1, 1): 2, (1, 2), (2, 1), (2, 2), (3, 3), (4, 2)}"]),
    ('Q', &["$B", "$N", "($N, $N)", "$N given $B", "mean($N)"]),
    ('B', &["$k in rs", "$N $c $k", "($B or $B)", "($B and $B)", "all(x in rs for x in {1, 3})", "any(s == $k for (_, s) in h)",
        "(2, 1) in h", "any(r == q and s != t for (r, s) in h, (q, t) in h)", "all($C $c $k for t in 1..3)"]),
    ('C', &["count(ss, t)", "count(rs, t)", "count({s for (_, s) in h}, t)", "sum(s == t for (_, s) in h)", "sum(r >= t for (r, _) in h)",
        "size({r for (r, s) in h if s == t and r > $k})", "(let n = count({r % 2 for (r, _) in h}, t); n * n)"]),
    ('N', &["largest_set(ss)", "distinct(ss)", "longest_straight(rs)", "largest_set(rs)", "sets(rs)", "count(ss, $k)", "max(rs)",
        "sum(max(0, r - $k) for (r, _) in h)", "min(count(ss, t) for t in 1..2)", "size({r for (r, s) in h if s == 1})",
        "longest_straight({r for (r, s) in h if s == 2})", "$N + $N", "max($C for t in 1..2)", "count({$C for t in {1, 2, 2}}, $k)",
        "sum(t * $C for t in 0..3)", "distinct({count(rs, t) for t in rs})"]),
];

/// Recipes with endlessly many states.
#[rustfmt::skip]
pub const ENDLESS: Rules = &[
    ('P', &["def f(x) = if x <= 0 then $k else $k + f($m); $q"]),
    ('m', &["x + $e", "x + $e", "x - d$s", "(x)d{0: 3, 1, 2}", "if x > 3 then x + $e else x + dF"]),
    ('e', &["d{-1: 3, 1}", "d{-2, -1, 0, 1}", "d{-1: 5, 2}"]),
    ('a', &["1", "3", "d4", "d4!"]),
    ('q', &["mean(f($a))", "f($a) $c $v", "stops(f($a))", "mean(min(f($a), 4))"]),
];
