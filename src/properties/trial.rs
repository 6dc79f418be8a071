//! Tries the programs of a range of seeds on all cores, and reports what became of them.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::Range;
use std::panic::catch_unwind;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::judge::{Fault, Verdict, fault, gist};
use super::writer::{self, Rules};

pub type Check = fn(&str) -> Result<Verdict, Fault>;

/// Shrinking is slow, so only the first few faults of a kind are shown.
const SHOWN: u64 = 3;
const REPORT: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Record {
    seeds: Range<u64>,
    /// By seed, the programs that are being tried, and since when.
    in_hand: BTreeMap<u64, (Instant, String)>,
    /// Hashes of the programs, each of which is tried once.
    tried: FxHashSet<u64>,
    /// How many got each verdict, and the shortest of them.
    verdicts: BTreeMap<Verdict, (u64, String)>,
    faults: BTreeMap<String, u64>,
}

/// Fails with the smallest program found for each kind of fault, or if under `least` percent were answered.
pub fn hold(grammar: &[Rules], check: Check, seeds: Range<u64>, least: u64) {
    let record = Mutex::new(Record { seeds, ..Record::default() });
    let (working, all_done) = mpsc::channel::<()>();
    thread::scope(|scope| {
        for working in vec![working; rayon::current_num_threads()] {
            let record = &record;
            scope.spawn(move || {
                while try_next(grammar, check, record).is_some() {}
                drop(working);
            });
        }
        // Work that never looks at its budget cannot be stopped, only named.
        while all_done.recv_timeout(REPORT) == Err(RecvTimeoutError::Timeout) {
            let Record { seeds, in_hand, .. } = &*record.lock().unwrap();
            for (seed, (_, source)) in in_hand.iter().filter(|(_, (since, _))| since.elapsed() > REPORT) {
                println!("still at seed {seed}, with {} to go: {source}", seeds.end - seeds.start);
            }
        }
    });
    let Record { tried, verdicts, faults, .. } = record.into_inner().unwrap();
    println!("{:>8} different programs", tried.len());
    for (verdict, (count, shortest)) in &verdicts {
        println!("{count:>8} {verdict:?}, such as {shortest}");
    }
    assert!(faults.is_empty(), "faults: {faults:?}");
    let answered: u64 = [Verdict::Exact, Verdict::Bounded].iter().filter_map(|it| Some(verdicts.get(it)?.0)).sum();
    assert!(answered * 100 >= least * tried.len() as u64, "only {answered} programs were answered");
}

/// `None` once the seeds have run out.
fn try_next(grammar: &[Rules], check: Check, record: &Mutex<Record>) -> Option<()> {
    let record = || record.lock().unwrap();
    let seed = record().seeds.next()?;
    if seed % 50_000 == 49_999 {
        println!("at seed {seed}");
    }
    let tape = writer::tape(seed);
    let source = writer::write(grammar, &tape);
    if !record().tried.insert(FxBuildHasher.hash_one(&source)) {
        return Some(());
    }
    record().in_hand.insert(seed, (Instant::now(), source.clone()));
    let result = caught(check, &source);
    record().in_hand.remove(&seed);
    match result {
        Ok(verdict) => {
            let verdicts = &mut record().verdicts;
            let (count, shortest) = verdicts.entry(verdict).or_insert((0, source.clone()));
            *count += 1;
            *shortest = std::cmp::min_by_key(source, shortest.clone(), String::len);
        }
        Err(Fault { kind, .. }) => {
            let count = *record().faults.entry(kind.clone()).and_modify(|count| *count += 1).or_insert(1);
            if count <= SHOWN {
                let small = writer::shrink(grammar, tape, |it| caught(check, it).is_err_and(|it| it.kind == kind));
                let details = caught(check, &small).err().map(|fault| fault.details).unwrap_or_default();
                println!("{kind} (seed {seed})\n  {small}\n  {details}");
            }
        }
    }
    Some(())
}

fn caught(check: Check, source: &str) -> Result<Verdict, Fault> {
    catch_unwind(|| check(source)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        fault(&format!("panic: {}", gist(message.unwrap_or_default())), String::new())
    })
}
