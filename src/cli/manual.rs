//! The manual page and the shells' completions, both made from the grammar.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::arguments::Arguments;

pub fn write_completions(shell: Shell, out: &mut dyn Write) -> io::Result<()> {
    // The generator panics if its writer fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "oddsmith", &mut script);
    out.write_all(&script)
}

/// One page for the whole program: each subcommand is a section of it.
pub fn write_page(out: &mut dyn Write) -> io::Result<()> {
    let grammar = Arguments::command();
    let page = Man::new(grammar.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    write_examples(&grammar, ".SH EXAMPLES", out)?;
    for command in grammar.get_subcommands() {
        writeln!(
            out,
            ".SH \"ODDSMITH {}\"\n{}.",
            command.get_name().to_uppercase(),
            command.get_about().unwrap_or_default()
        )?;
        let mut flags = Vec::new();
        Man::new(command.clone().disable_help_flag(true)).render_options_section(&mut flags)?;
        for line in String::from_utf8_lossy(&flags).lines().filter(|line| !line.starts_with(".SH")) {
            writeln!(out, "{line}")?;
        }
        write_examples(command, ".PP\nExamples:", out)?;
    }
    Ok(())
}

fn write_examples(command: &clap::Command, heading: &str, out: &mut dyn Write) -> io::Result<()> {
    let text = command.get_after_help().unwrap_or_default().to_string();
    let text = text.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq").replace('^', "\\(ha");
    let (examples, remarks) = text.split_once("\n\n").unwrap_or((&text, ""));
    writeln!(out, "{heading}\n.nf\n{}\n.fi", examples.trim_start_matches("Examples:\n"))?;
    remarks.split_terminator("\n\n").try_for_each(|paragraph| writeln!(out, ".PP\n{paragraph}"))
}
