//! Dice, chains and formulas. Each iteration has a fresh context, so nothing is answered from the cache.

use std::hint::black_box;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use oddsmith::{Context, Program};

const DICE: &[(&str, &str)] = &[
    ("table", "100d100"),
    ("remainder", "1000d100 % 97 == 0"),
    ("tail", "1000d20 >= 11000"),
    ("keep", "50d100kh25"),
    ("compound", "repeat(10d10, 10d10)"),
    ("sets", "mean(largest_set(100d20))"),
    ("joint readings", "let p = 30d10; count(p, >= 8) - count(p, 1) + largest_set(p)"),
    ("beats", "beats(12d10, 12d10)"),
    ("explosion", "20d6!"),
    ("explosion under keep", "10d10!!kh5"),
];

const CHAINS: &[(&str, &str)] = &[
    ("coupons", "let r = d2000 until distinct(r) == 2000; mean(size(r))"),
    ("totals", "let r = 2d6 until distinct(r) == 11; mean(size(r))"),
    ("risk", include_str!("../examples/risk.odds")),
    ("depth", "def down(n) = if n == 0 then 0 else 1 + down(n - 1); down(200000)"),
    (
        "walk",
        "def walk(x, y) = if x in {0, 40} or y in {0, 40} then x == 0
         else choose(1 -> walk(x + 1, y), 2 -> walk(x - 1, y), 3 -> walk(x, y + 1), 4 -> walk(x, y - 1))
         walk(20, 20)",
    ),
    ("tennis", include_str!("../examples/tennis.odds")),
    ("closed form", include_str!("../examples/coupon-collector.odds")),
];

const ORDERS: &[(&str, &str)] = &[
    ("hats", include_str!("../examples/hats.odds")),
    ("prisoners", include_str!("../examples/prisoners.odds")),
    ("commander", include_str!("../examples/commander.odds")),
    ("monopoly", include_str!("../examples/monopoly.odds")),
    ("linearity", "let p = shuffle(1..200); mean(sum(p[i] == i for i in 1..200))"),
    ("neighbours", "let r = [d6 for i in 1..200]; all(r[i] != r[i + 1] for i in 1..199)"),
    ("secretary", "let p = shuffle(1..8); let at = position(p, 8); at > 3 and max(p[1..at - 1]) == max(p[1..3])"),
    ("a thousand states", "def step(s) = (s * d2 + d6) % 1000; stationary(step, 0) == 1"),
];

const LAWS: &[(&str, &str)] = &[
    ("rare events", "Binomial(100000, 3/100000) <= 2"),
    ("five uniforms", "mean(nth(repeat(5, Uniform(0, 1)), 3))"),
    ("poisson match", "Poisson(1.4) > Poisson(1.1)"),
    ("solve", "solve(P(Binomial(100, p) >= 60) == 0.025 for p between 0 and 1)"),
];

const STRUCTURES: &[(&str, &str)] = &[
    ("map", "highest({x // 2 for x in 100d10}, 50) >= 200"),
    (
        "symbol dice",
        "let (a, b) = 30d{(0, 0), (1, 0), (2, 0), (0, 1), (1, 1)} - 25d{(0, 0), (1, 0), (0, 2)}; a > 0 and b > 0",
    ),
    ("every face", "let p = 40d10; all(count(p, f) <= 6 for f in 1..10)"),
    ("poker", include_str!("../examples/poker.odds")),
    ("yahtzee", include_str!("../examples/yahtzee.odds")),
    ("pig", include_str!("../examples/pig.odds")),
    ("snakes and ladders", include_str!("../examples/snakes-and-ladders.odds")),
    ("extinction", "def f = repeat(d{0..3}, f); stops(f)"),
    ("bounds", "let a = d6!; let b = d4!; a * a > b * b * b"),
];

const FORMULAS: &[(&str, &str)] = &[
    ("evens", "symbol m; let r = d(2 * m) until odd(last(r)); distinct(r, even) == m"),
    ("coupons", "symbol n; let r = d(n) until distinct(r) == n; var(size(r))"),
    ("higher of two", "symbol n; mean(max(2d(n)))"),
    ("triangle", "symbol n; let a = d(n); let b = d(n); let c = d(n); a + b > c and a + c > b and b + c > a"),
    ("highest of many", "symbol k; mean(max((k)d6))"),
    ("binomial", "symbol n, p; var(repeat(n, chance(p)))"),
    ("birthdays", "symbol n; largest_set((n)d365) >= 2"),
    (
        "ruin",
        "symbol k, n, p; def f(i) = if i == 0 or i == n then i == n else choose(p -> f(i + 1), 1 - p -> f(i - 1)); f(k)",
    ),
];

fn programs(criterion: &mut Criterion) {
    for (name, programs) in [
        ("dice", DICE),
        ("chains", CHAINS),
        ("structures", STRUCTURES),
        ("orders", ORDERS),
        ("laws", LAWS),
        ("formulas", FORMULAS),
    ] {
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        for (name, source) in programs {
            let answer = || Program::parse(black_box(source))?.answer(&Context::new());
            group.bench_function(*name, |bencher| bencher.iter(|| answer().unwrap()));
        }
        group.finish();
    }
}

criterion_group!(benches, programs);
criterion_main!(benches);
