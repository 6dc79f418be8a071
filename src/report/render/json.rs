//! For programs: the whole report, exact values as strings with a decimal beside each. See docs/output.md.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::{Number, Value as Json};

use super::figure::for_machines;
use crate::report::text::is_harmful;
use crate::report::{Cell, Options, Question, Report, Spread, Step, Value, View};
use crate::{Error, Estimate, Note};

pub fn write(report: &Report, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let writer = Writer { digits: options.digits };
    let questions = Node::List(report.questions.len(), Box::new(|index| writer.question(&report.questions[index])));
    let notes = report.reading_notes.iter().map(Note::advice).chain(&report.notes);
    let notes = Json::from_iter(notes.map(|note| note.worded(&options.control)));
    let mut fields = vec![field("schema", 1), ("questions".into(), questions), field("notes", notes)];
    fields.push(field("view", report.view.name()));
    if !report.unfinished.is_empty() {
        fields.push(field("unfinished", Json::from_iter(report.unfinished.iter().map(Error::message))));
    }
    serde_json::to_writer_pretty(Harmless(out), &Node::Object(fields))?;
    writeln!(out)
}

/// JSON whose lists are made as they are written, so that a long table is never in memory twice.
enum Node<'a> {
    Leaf(Json),
    Object(Vec<Field<'a>>),
    List(usize, Box<dyn Fn(usize) -> Node<'a> + 'a>),
}

type Field<'a> = (String, Node<'a>);

fn field<'a>(name: &str, value: impl Into<Json>) -> Field<'a> {
    (name.into(), Node::Leaf(value.into()))
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Node::Leaf(json) => json.serialize(serializer),
            Node::Object(fields) => serializer.collect_map(fields.iter().map(|(name, node)| (name, node))),
            Node::List(length, item) => serializer.collect_seq((0..*length).map(item)),
        }
    }
}

#[derive(Clone, Copy)]
struct Writer {
    digits: Option<u32>,
}

impl Writer {
    fn question(self, question: &Question) -> Node<'_> {
        let step = |index: usize| {
            let step @ Step { text, equation, .. } = &question.steps[index];
            Node::Object(vec![
                field("text", &text[..]),
                field("equation", equation.as_deref()),
                field("latex", step.gathered()),
            ])
        };
        let answer = move |index| self.cell(question, &question.cells[index]);
        Node::Object(vec![
            field("query", question.text.as_str()),
            field("label", question.label.as_deref()),
            field("reading", question.reading.as_deref()),
            (
                "values".into(),
                Node::Object(question.values.iter().map(|(name, value)| field(name, &value[..])).collect()),
            ),
            field("notes", &question.notes[..]),
            field("axes", Json::from_iter(question.axes.iter().map(|axis| axis.name.as_str()))),
            ("answers".into(), Node::List(question.cells.len(), Box::new(answer))),
            ("steps".into(), Node::List(question.steps.len(), Box::new(step))),
        ])
    }

    fn cell<'a>(self, question: &Question, cell: &'a Cell) -> Node<'a> {
        let at = question.axes.iter().zip(&cell.at).map(|(axis, key)| field(&axis.name, key.to_string()));
        let mut fields = vec![("at".into(), Node::Object(at.collect())), field("kind", cell.value.kind())];
        fields.extend(match &cell.value {
            Value::Distribution(spread) => self.distribution(spread, cell.estimate),
            value => self.value(value, cell.estimate),
        });
        if !cell.range.is_empty() {
            let bounds = |index: usize| {
                let bounds = &cell.range[index];
                Node::Object(vec![
                    field("subject", bounds.subject()),
                    field("whole", bounds.is_whole()),
                    field("least", bounds.least().map(ToString::to_string)),
                    field("most", bounds.most().map(ToString::to_string)),
                ])
            };
            fields.push(("range".into(), Node::List(cell.range.len(), Box::new(bounds))));
        }
        fields.extend(cell.caveat.as_deref().map(|caveat| field("caveat", caveat)));
        fields.extend(cell.details.iter().map(|(name, text)| field(&name.replace(' ', "_"), text.as_str())));
        Node::Object(fields)
    }

    fn distribution(self, spread: &Spread, mean_estimate: Option<Estimate>) -> Vec<Field<'_>> {
        let views = &[View::Exactly, View::AtLeast, View::AtMost][..if spread.is_of_numbers() { 3 } else { 1 }];
        let row = move |row: usize| {
            let chances = views.iter().map(|&view| {
                let (chance, estimate) = spread.viewed(row, view);
                (view.heading().replace(' ', "_"), Node::Object(self.value(&chance, estimate)))
            });
            Node::Object([field("outcome", spread.outcomes()[row].to_string())].into_iter().chain(chances).collect())
        };
        let statistic = |value: Option<Value>, estimate| {
            value.map_or(Node::Leaf(Json::Null), |value| Node::Object(self.value(&value, estimate)))
        };
        vec![
            ("rows".into(), Node::List(spread.outcomes().len(), Box::new(row))),
            ("mean".into(), statistic(spread.mean(), mean_estimate)),
            ("variance".into(), statistic(spread.variance(), None)),
            field("median", spread.median()),
        ]
    }

    fn value<'a>(self, value: &Value, estimate: Option<Estimate>) -> Vec<Field<'a>> {
        let (exact, decimal) = for_machines(value, self.digits);
        // Every digit is kept, but a number too large for most readers is left out.
        let decimal = decimal.and_then(|text| text.parse::<Number>().ok()).filter(|number| number.as_f64().is_some());
        let mut fields = vec![field("exact", exact), field("decimal", decimal)];
        let ends =
            value.enclosure().into_iter().flat_map(|enclosure| ["low", "high"].into_iter().zip(enclosure.ends()));
        fields.extend(ends.map(|(name, end)| field(name, end)));
        fields.extend(estimate.map(|estimate @ Estimate { low, high, trials, .. }| {
            let agrees = value.agrees_with(&estimate);
            let figures = [("value", estimate.value), ("low", low), ("high", high)].map(|(name, it)| field(name, it));
            let others = [field("trials", trials), field("agrees", agrees)];
            ("estimate".into(), Node::Object(figures.into_iter().chain(others).collect()))
        }));
        fields
    }
}

/// Escapes the control codes that JSON lets stand bare, and a terminal would obey. It is given whole characters.
struct Harmless<'a>(&'a mut dyn Write);

impl Write for Harmless<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.is_ascii() && !bytes.contains(&0x7f) {
            return self.0.write(bytes);
        }
        for c in String::from_utf8_lossy(bytes).chars() {
            if is_harmful(c) { write!(self.0, "\\u{:04x}", u32::from(c)) } else { write!(self.0, "{c}") }?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
