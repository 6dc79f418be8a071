//! An SVG page that grows downwards.

use std::fmt::Write;

use crate::report::text::{clip, harmless, wrap};

pub const WIDTH: f64 = 760.0;
pub const MARGIN: f64 = 20.0;
/// A generous guess at a letter's width in the text's usual size: the viewer picks the font.
pub const LETTER: f64 = 7.2;
pub const INK: &str = "#222";

#[derive(Default)]
pub struct Svg {
    body: String,
    title: String,
    /// How far down the page is used.
    pub bottom: f64,
}

impl Svg {
    pub fn add(&mut self, element: std::fmt::Arguments) {
        _ = writeln!(self.body, "{element}");
    }

    /// `anchor` is `start`, `middle` or `end`.
    pub fn text(&mut self, (x, y): (f64, f64), anchor: &str, attributes: &str, text: &str) {
        self.add(format_args!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}"{attributes}>{}</text>"#,
            escaped(text)
        ));
    }

    /// Text that rises by so many degrees.
    pub fn turned(&mut self, (x, y): (f64, f64), anchor: &str, degrees: u32, text: &str) {
        self.text((x, y), anchor, &format!(r#" transform="rotate(-{degrees} {x:.1} {y:.1})""#), text);
    }

    pub fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), colour: &str) {
        self.add(format_args!(r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{colour}"/>"#));
    }

    pub fn rectangle(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), fill: &str) {
        self.add(format_args!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.2}" height="{height:.2}" fill="{fill}"/>"#
        ));
    }

    pub fn heading(&mut self, title: &str, captions: &[String]) {
        if self.title.is_empty() {
            self.title = escaped(title);
        }
        self.bottom += 30.0;
        self.text((MARGIN, self.bottom), "start", r#" font-size="16" font-weight="bold""#, &clip(title, 72));
        for line in captions.iter().flat_map(|caption| wrap(caption, 105)) {
            self.bottom += 20.0;
            self.text((MARGIN, self.bottom), "start", r##" fill="#555""##, &clip(line, 105));
        }
        self.bottom += 18.0;
    }

    /// The file's text, if anything was drawn.
    pub fn finish(self) -> Option<String> {
        let Svg { body, title, bottom } = self;
        (!body.is_empty()).then(|| {
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom:.0}" viewBox="0 0 {WIDTH} {bottom:.0}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{INK}">
<title>{title}</title>
<rect width="100%" height="100%" fill="white"/>
{body}</svg>
"#
            )
        })
    }
}

fn escaped(text: &str) -> String {
    harmless(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
