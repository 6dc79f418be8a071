//! Where reports go: standard output, and files that are written whole or not at all.

use std::fs;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use crate::report::{self, Format, Report};
use anstream::{AutoStream, ColorChoice};
use tempfile::NamedTempFile;

use crate::cli::budget::{Budget, Lease, progress};
use crate::cli::commands::Asked;
use crate::cli::failure::{Failure, Status, advise, flag, note};
use crate::cli::options::Options;
use crate::cli::source::Source;

/// Answers what `ask` comes to, within the budget, and prints all that is finished. `dispose` then gets the report.
pub fn answer(
    ask: Box<dyn FnOnce() -> Result<Asked, Failure> + Send>,
    format: Format,
    options: &Options,
    budget: &mut Budget,
    dispose: fn(Report),
) -> Result<(), Failure> {
    let destination = Destination::new(format, options)?;
    let of_worker = destination.clone();
    let work = move |lease: &Lease| {
        let Asked { request, source } = ask()?;
        let report = request.answer_in(&lease.draft, &lease.context);
        let report = report.map_err(|error| Failure::within(source.as_ref(), error))?;
        // A line at the prompt may hold definitions alone.
        if report.questions.is_empty() {
            return Ok(());
        }
        let delivered = of_worker.deliver(&report, source.as_ref(), lease);
        dispose(report);
        delivered
    };
    match budget.spend(options, Box::new(work))? {
        Some(cut_short) => destination.deliver(&cut_short, None, &budget.lease()),
        None => Ok(()),
    }
}

/// Where a report is to go. It is checked before the work starts.
#[derive(Clone)]
struct Destination {
    format: Format,
    options: report::Options,
    picture: Option<Picture>,
}

impl Destination {
    fn new(format: Format, flags: &Options) -> Result<Self, Failure> {
        let Options { digits, exact, all, .. } = *flags;
        let mut options = report::Options { digits, exact, all, control: flag, ..Default::default() };
        if format == Format::Table {
            let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse::<u16>().ok());
            let width = terminal_size::terminal_size_of(io::stdout()).map(|size| size.0.0).or(asked);
            options.width = width.filter(|&width| width > 0).map_or(options.width, usize::from);
            options.colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
            options.notes = !io::stdout().is_terminal();
        }
        Ok(Destination { format, options, picture: flags.plot.as_deref().map(Picture::new).transpose()? })
    }

    /// Prints the report, and then fails if it is unfinished.
    fn deliver(&self, report: &Report, source: Option<&Source>, lease: &Lease) -> Result<(), Failure> {
        let svg = self.picture.as_ref().map(|_| report.plot(&self.options, &lease.context)).transpose()?;
        if lease.is_revoked() {
            return Ok(());
        }
        if let (Some(picture), Some(svg)) = (&self.picture, svg) {
            picture.write(&svg)?;
        }
        report.notes.iter().for_each(advise);
        if !self.format.shows_steps() {
            note_steps(report);
        }
        to_stdout(|out| report.write(self.format, &self.options, &mut Leased { out, lease }))?;

        let Some((last, others)) = report.unfinished.split_last().filter(|_| !lease.is_revoked()) else {
            return Ok(());
        };
        for error in others {
            Failure::within(source, error.clone()).print();
        }
        Err(Failure::within(source, last.clone()))
    }
}

fn note_steps(report: &Report) {
    for step in report.questions.iter().flat_map(|question| &question.steps) {
        note(&step.text, None);
        for line in step.equation.as_deref().unwrap_or_default().lines() {
            note(&format!("  {line}"), None);
        }
    }
}

/// Writes through a buffer. A reader that has seen enough is no failure.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(64 << 10, Stdout);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::io(Status::Other, "cannot write the answer", &error))
        }
        _ => Ok(()),
    }
}

/// Standard output, which the progress line gives way to for good.
struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        progress::retire();
        io::stdout().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

/// A writer that closes once its work has been stopped.
struct Leased<'a> {
    out: &'a mut dyn Write,
    lease: &'a Lease,
}

impl Write for Leased<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.lease.is_revoked() { Err(io::ErrorKind::BrokenPipe.into()) } else { self.out.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// A path that an SVG file can be written to.
#[derive(Clone)]
struct Picture {
    name: String,
    /// With links followed, so that they are written through and not replaced.
    path: PathBuf,
}

impl Picture {
    fn new(path: &Path) -> Result<Picture, Failure> {
        let name = path.display().to_string();
        // This also keeps `--plot` from overwriting a program or a floor plan by mistake.
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            return Err(Failure::bad_input(format!("plots are SVG files, and `{name}` does not end in .svg")));
        }
        let picture = Picture { name, path: fs::canonicalize(path).unwrap_or(path.into()) };
        let writable = match fs::metadata(&picture.path) {
            Ok(old) if old.is_file() => fs::File::options().append(true).open(&picture.path).map(drop),
            Ok(_) => Err(io::Error::other("it is not a file")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(error),
        };
        // The trial draft goes at once, so that an interrupted run leaves nothing behind.
        writable.and_then(|()| picture.draft()).map_err(|error| picture.failure(Status::BadInput, &error))?;
        Ok(picture)
    }

    fn write(&self, text: &str) -> Result<(), Failure> {
        let write = |mut draft: NamedTempFile| {
            draft.write_all(text.as_bytes())?;
            if let Ok(old) = fs::metadata(&self.path) {
                draft.as_file().set_permissions(old.permissions())?;
            }
            draft.as_file().sync_all()?;
            Ok(draft.persist(&self.path)?)
        };
        self.draft().and_then(write).map(drop).map_err(|error| self.failure(Status::Other, &error))
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        tempfile::Builder::new().prefix(".oddsmith").make_in(folder, |path| fs::File::create_new(path))
    }

    fn failure(&self, status: Status, error: &io::Error) -> Failure {
        Failure::io(status, format!("cannot write {}", self.name), error)
    }
}
